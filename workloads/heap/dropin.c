/*
 * The heap in place of the C library's, for LD_PRELOAD or for linking in.
 * MTESIM_HEAP names the policy, and MTESIM_SWEEPER=inline spares the thread.
 * Tags are on if GLIBC_TUNABLES asks for them, whether or not the C library
 * still knows that setting.
 */

#define _GNU_SOURCE

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/single_threaded.h>
#include <unistd.h>

#include "heap.h"
#include "roots.h"
#include "sweep.h"

#ifndef DEFAULT_POLICY
#define DEFAULT_POLICY "minesweeper"
#endif

static const struct heap_policy *policy;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t at_thread_exit;

#define LOCAL __attribute__((tls_model("initial-exec"))) _Thread_local
static LOCAL bool is_known;
static LOCAL struct stack own_stack;

static void
lock(void)
{
    if (!__libc_single_threaded)
        pthread_mutex_lock(&mutex);
}

static void
unlock(void)
{
    if (!__libc_single_threaded)
        pthread_mutex_unlock(&mutex);
}

static void
forget_thread(void *stack)
{
    lock();
    remove_stack(stack);
    unlock();
}

static void
before_fork(void)
{
    lock();
    sweep_before_fork();
}

static void
in_child(void)
{
    mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    sweep_in_child();
    keep_only_this_stack();
}

/* Does what glibc.mem.tagging did in glibc, unless a mode is already set. Its
 * bit 2 asks for the mode that the CPU prefers, bit 1 for sync mode and bit 0
 * for async. Returns whether tags are checked. */
static bool
turn_tags_on(void)
{
    static const char tunable[] = "glibc.mem.tagging=";
    int control = prctl(PR_GET_TAGGED_ADDR_CTRL, 0UL, 0UL, 0UL, 0UL);
    if (control > 0 && (control & PR_MTE_TCF_MASK))
        return true;
    const char *tunables = getenv("GLIBC_TUNABLES");
    const char *setting = tunables ? strstr(tunables, tunable) : NULL;
    unsigned long bits =
        setting ? strtoul(setting + sizeof tunable - 1, NULL, 0) : 0;
    if (!(bits & 7))
        return false;
    unsigned long mode = bits & 4   ? PR_MTE_TCF_SYNC | PR_MTE_TCF_ASYNC
                         : bits & 2 ? PR_MTE_TCF_SYNC
                                    : PR_MTE_TCF_ASYNC;
    unsigned long nonzero_tags = 0xfffeUL << PR_MTE_TAG_SHIFT;
    return prctl(PR_SET_TAGGED_ADDR_CTRL,
                 PR_TAGGED_ADDR_ENABLE | mode | nonzero_tags, 0UL, 0UL,
                 0UL) == 0;
}

static void
start(void)
{
    const char *name = getenv("MTESIM_HEAP");
    const char *sweeper = getenv("MTESIM_SWEEPER");
    if (sweeper && strcmp(sweeper, "inline") != 0 &&
        strcmp(sweeper, "background") != 0)
        heap_refuse("MTESIM_SWEEPER must be inline or background, not ",
                    sweeper);
    policy = heap_start((struct heap_options){
        .policy = name ? name : DEFAULT_POLICY,
        .tags_are_on = turn_tags_on(),
        .background = !sweeper || strcmp(sweeper, "inline") != 0,
    });
    if (name && strcmp(name, policy->name) != 0)
        heap_say("tags are off, so the policy is ", policy->name);
    pthread_key_create(&at_thread_exit, forget_thread);
    pthread_atfork(before_fork, unlock, in_child);
}

/* The first thread comes first, since making another allocates. */
__attribute__((noinline)) static void
meet_thread(void)
{
    is_known = true;
    if (!policy) {
        start();
        return;
    }
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        heap_refuse("a thread's stack cannot be found", "");
    pthread_attr_getstack(&attributes, (void **)&own_stack.start,
                          &own_stack.bytes);
    pthread_attr_destroy(&attributes);
    pthread_setspecific(at_thread_exit, &own_stack);
    lock();
    add_stack(&own_stack);
    unlock();
}

static void
enter(void)
{
    if (!is_known)
        meet_thread();
    lock();
}

#pragma GCC visibility push(default)

void *
malloc(size_t bytes)
{
    enter();
    void *block = policy->allocate(bytes);
    unlock();
    if (!block)
        errno = ENOMEM;
    return block;
}

void
free(void *block)
{
    if (!block)
        return;
    enter();
    policy->release(block);
    unlock();
}

void *
calloc(size_t count, size_t each)
{
    size_t bytes;
    void *block =
        malloc(__builtin_mul_overflow(count, each, &bytes) ? SIZE_MAX : bytes);
    /* A large block is always new from the kernel. */
    return block && bytes < LARGE_BYTES ? memset(block, 0, bytes) : block;
}

size_t
malloc_usable_size(void *block)
{
    return block ? checked_run_of(block)->block_bytes - policy->padding : 0;
}

void *
realloc(void *block, size_t bytes)
{
    size_t had = malloc_usable_size(block);
    if (block && bytes == 0) {
        free(block);
        return NULL;
    }
    if (block && bytes <= had && bytes >= had / 2)
        return block;
    void *moved = malloc(bytes);
    if (moved && block) {
        memcpy(moved, block, bytes < had ? bytes : had);
        free(block);
    }
    return moved;
}

/* A block whose size is a power of two is aligned to that, up to a run. */
void *
memalign(size_t alignment, size_t bytes)
{
    if (alignment <= GRANULE_BYTES)
        return malloc(bytes);
    if (alignment > RUN_BYTES) {
        errno = ENOMEM;
        return NULL;
    }
    size_t rounded = GRANULE_BYTES;
    while (rounded < alignment || (rounded <= bytes && rounded < RUN_BYTES))
        rounded *= 2;
    return malloc(bytes < rounded ? rounded - 1 : bytes);
}

void *
aligned_alloc(size_t alignment, size_t bytes)
{
    return memalign(alignment, bytes);
}

int
posix_memalign(void **result, size_t alignment, size_t bytes)
{
    if (alignment < sizeof(void *) || (alignment & (alignment - 1)))
        return EINVAL;
    void *block = memalign(alignment, bytes);
    if (block)
        *result = block;
    return block ? 0 : ENOMEM;
}

void *
valloc(size_t bytes)
{
    return memalign(getpagesize(), bytes);
}

void *
pvalloc(size_t bytes)
{
    size_t whole = bytes + -bytes % getpagesize();
    return valloc(whole < bytes ? SIZE_MAX : whole);
}
