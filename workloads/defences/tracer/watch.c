#define _GNU_SOURCE

#include "watch.h"

#include <fcntl.h>
#include <linux/module.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "modules/watch.h"
#include "runtime/defence.h"

#define STEP_WORDS (WATCH_STEP_BYTES / sizeof(uint32_t))

#define CHECKS_OFF 0xd503419fU /* msr tco, #1 */
#define CHECKS_ON 0xd503409fU  /* msr tco, #0 */
#define PUSH_LINK 0xf81f0ffeU  /* str x30, [sp, #-16]! */
#define POP_LINK 0xf84107feU   /* ldr x30, [sp], #16 */
#define BRANCH 0x14000000U
#define BRANCH_AND_LINK 0x94000000U

/* In the program's own data, so that a branch reaches it. */
static _Alignas(PAGE_BYTES) uint32_t steps[WATCH_STEPS][STEP_WORDS];
static struct watch_area shared;
static uint64_t drained;
static bool module_is_loaded;

/* close_pages() reads the first two. */
__attribute__((used)) static struct
{
    char *start;
    size_t bytes;
    size_t reach; /* how far from the start an access can fault */
    enum watch_method method;
    access_function *log;
} watched __asm__("watched");

/* mprotect to PROT_NONE, which changes no register. */
void close_pages(void);
__asm__(".pushsection .text\n"
        ".balign 4\n"
        "close_pages:\n"
        "    stp x0, x1, [sp, #-32]!\n"
        "    stp x2, x8, [sp, #16]\n"
        "    adrp x2, watched\n"
        "    add x2, x2, :lo12:watched\n"
        "    ldp x0, x1, [x2]\n"
        "    mov x2, #0\n"
        "    mov x8, #226\n"
        "    svc #0\n"
        "    ldp x2, x8, [sp, #16]\n"
        "    ldp x0, x1, [sp], #32\n"
        "    ret\n"
        ".popsection\n");

static void
open_pages(void)
{
    mprotect(watched.start, watched.bytes, PROT_READ | PROT_WRITE);
}

static uint32_t *
emit_branch(uint32_t *at, uint32_t kind, uintptr_t target)
{
    *at = kind | ((target - (uintptr_t)at) / sizeof *at & 0x3ffffff);
    return at + 1;
}

static void
write_step(uint32_t *step, const uint32_t *pc)
{
    uint32_t *at = step;
    if (watched.method == WATCH_BY_TAG) {
        *at++ = CHECKS_OFF;
        *at++ = *pc;
        *at++ = CHECKS_ON;
    } else {
        *at++ = *pc;
        *at++ = PUSH_LINK;
        at = emit_branch(at, BRANCH_AND_LINK, (uintptr_t)close_pages);
        *at++ = POP_LINK;
    }
    at = emit_branch(at, BRANCH, (uintptr_t)(pc + 1));
    __builtin___clear_cache((char *)step, (char *)at);
}

/* A step is over before the next fault, so a slot can always be taken over. */
static uint32_t *
step_for(const uint32_t *pc)
{
    size_t slot = watch_slot((uintptr_t)pc);
    if (shared.stepped[slot] != (uintptr_t)pc)
        write_step(steps[slot], pc);
    shared.stepped[slot] = (uintptr_t)pc;
    return steps[slot];
}

static void
on_fault(int number, siginfo_t *info, void *context)
{
    mcontext_t *registers = &((ucontext_t *)context)->uc_mcontext;
    const uint32_t *pc = (const uint32_t *)registers->pc;
    size_t offset = (char *)with_tag(info->si_addr, 0) - watched.start;
    bool by_page = watched.method == WATCH_BY_PAGE;
    if (offset >= watched.reach) {
        signal(number, SIG_DFL);
        return;
    }
    if (module_is_loaded)
        drain_kernel_log();
    if (offset < watched.bytes) /* Otherwise it only shares the page. */
        watched.log(
            (struct access){pc, watched.start + offset, is_store(*pc)});
    if (by_page)
        open_pages();
    registers->pc = (uintptr_t)step_for(pc);
}

void
watch(enum watch_method method, void *buffer, size_t bytes,
      access_function *log)
{
    size_t page = getpagesize();
    watched.start = buffer;
    watched.bytes = bytes;
    watched.reach = bytes + (method == WATCH_BY_PAGE ? -bytes % page : 0);
    watched.method = method;
    watched.log = log;
    memset(&shared, 0, sizeof shared); /* The module needs it resident. */
    /* On a kernel with larger pages, the steps start partway through one. */
    size_t before = (uintptr_t)steps % page;
    if (mprotect((void *)((uintptr_t)steps - before), before + sizeof steps,
                 PROT_READ | PROT_WRITE | PROT_EXEC))
        refuse("the kernel allows no memory that is writable and executable");
    struct sigaction action = {.sa_sigaction = on_fault,
                               .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, NULL);
    if (method == WATCH_BY_TAG)
        set_tags(with_tag(buffer, WATCH_TAG), bytes);
    else
        close_pages();
}

void
log_in_kernel(void)
{
    shared.head = (struct watch_head){(uintptr_t)watched.start, watched.bytes,
                                      (uintptr_t)steps, drained = 0};
    char parameters[32];
    snprintf(parameters, sizeof parameters, "area=%p", (void *)&shared);
    int module = open("watch.ko", O_RDONLY | O_CLOEXEC);
    if (syscall(SYS_finit_module, module, parameters,
                MODULE_INIT_IGNORE_MODVERSIONS) != 0)
        refuse("cannot load watch.ko, which needs root and a kernel with "
               "kprobes");
    close(module);
    module_is_loaded = true;
}

void
drain_kernel_log(void)
{
    /* The kernel has written the log during ordinary loads. */
    __asm__ volatile("" : : : "memory");
    for (; drained < shared.head.logged; drained++) {
        struct watch_entry entry = shared.log[drained % WATCH_LOG_ENTRIES];
        watched.log((struct access){(const uint32_t *)entry.pc,
                                    watched.start + entry.offset, false});
    }
}

void
unwatch(void)
{
    if (module_is_loaded)
        syscall(SYS_delete_module, "watch", 0);
    module_is_loaded = false;
    if (watched.method == WATCH_BY_TAG)
        set_tags(watched.start, watched.bytes);
    else
        open_pages();
    signal(SIGSEGV, SIG_DFL);
}
