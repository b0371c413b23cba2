/*
 * A data watchpoint. An access faults, and the handler logs it and resumes in
 * a copy of the instruction, which is let through once and branches back.
 *
 * For one thread. A load-exclusive and its store cannot be stepped apart, and
 * a system call's access to the buffer fails with EFAULT.
 */

#ifndef WORKLOADS_DEFENCES_TRACER_WATCH_H
#define WORKLOADS_DEFENCES_TRACER_WATCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WATCH_TAG 1

enum watch_method
{
    WATCH_BY_TAG, /* the buffer's pages must be taggable */
    WATCH_BY_PAGE,
};

struct access
{
    const uint32_t *pc;
    const char *address;
    bool is_store;
};

static inline bool
is_store(uint32_t word)
{
    bool is_single = (word >> 28 & 3) == 3, is_vector = word >> 26 & 1;
    bool is_atomic = is_single && (word & 0x1200c00) == 0x200000;
    return is_atomic || (word >> 22 & (is_single && !is_vector ? 3 : 1)) == 0;
}

/* Called before the access is made. */
typedef void access_function(struct access access);

/* The buffer is of whole granules, and starts a page. */
void watch(enum watch_method method, void *buffer, size_t bytes,
           access_function *log);
void unwatch(void);

/* After watch() by tag, have the module watch.ko log loads and step them, with
 * no signal. `log` then hears of them only in drain_kernel_log(), which must
 * be called at least once for every 1,024. */
void log_in_kernel(void);
void drain_kernel_log(void);

#endif
