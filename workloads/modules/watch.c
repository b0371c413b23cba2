/*
 * The kernel's side of a data watchpoint, after the MTE-kernel-tracer of Noh
 * et al., section 5.1.2. A kprobe takes a tag check fault before it becomes a
 * signal. If the process has already written a step for the faulting load, the
 * probe logs the load and resumes in that step. Any other fault goes on to the
 * process's handler. defences/tracer/watch.c is the process's side.
 */

#include <asm/esr.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/uaccess.h>

#include "watch.h"

static unsigned long area;
module_param(area, ulong, 0);
static pid_t owner;

/* The step in which to resume, or 0 if the fault is not ours to handle. */
static u64
log_load(u64 pc, u64 address)
{
    struct watch_area __user *shared = (void __user *)area;
    struct watch_head head;
    u64 stepped;
    if (copy_from_user_nofault(&head, &shared->head, sizeof head) ||
        copy_from_user_nofault(&stepped, &shared->stepped[watch_slot(pc)],
                               sizeof stepped))
        return 0;
    struct watch_entry entry = {pc, untagged_addr(address) - head.start};
    u64 place = head.logged++ % WATCH_LOG_ENTRIES;
    if (stepped != pc || entry.offset >= head.bytes ||
        copy_to_user_nofault(&shared->log[place], &entry, sizeof entry) ||
        copy_to_user_nofault(&shared->head.logged, &head.logged,
                             sizeof head.logged))
        return 0;
    return head.steps + (u64)watch_slot(pc) * WATCH_STEP_BYTES;
}

/* On entry to do_tag_check_fault(far, esr, regs). */
static int
on_fault(struct kprobe *probe, struct pt_regs *call)
{
    struct pt_regs *faulting = (struct pt_regs *)call->regs[2];
    if (current->tgid != owner || !user_mode(faulting) ||
        (call->regs[1] & ESR_ELx_WNR))
        return 0;
    u64 step = log_load(faulting->pc, call->regs[0]);
    if (!step)
        return 0;
    faulting->pc = step;
    /* Return 0 from the probed function, which means "handled". */
    call->regs[0] = 0;
    call->pc = call->regs[30];
    return 1;
}

static struct kprobe probe = {.symbol_name = "do_tag_check_fault",
                              .pre_handler = on_fault};

static int __init
start_watching(void)
{
    owner = current->tgid;
    return register_kprobe(&probe);
}

static void __exit
stop_watching(void)
{
    unregister_kprobe(&probe);
}

module_init(start_watching);
module_exit(stop_watching);
MODULE_LICENSE("Dual BSD/GPL");
