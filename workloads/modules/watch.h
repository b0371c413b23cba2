/* What the kernel module watch.c shares with the process that loads it. */

#ifndef WORKLOADS_MODULES_WATCH_H
#define WORKLOADS_MODULES_WATCH_H

#include <linux/types.h>

#define WATCH_STEPS 128
#define WATCH_STEP_BYTES 32
#define WATCH_LOG_ENTRIES 1024

struct watch_entry
{
    __u64 pc, offset;
};

/* The module's parameter `area` is the address of this. */
struct watch_area
{
    struct watch_head
    {
        /* The watched bytes, and the code that steps instructions over them.
         */
        __u64 start, bytes, steps;
        /* How many loads the module has logged. */
        __u64 logged;
    } head;
    /* The instruction that each step is for. */
    __u64 stepped[WATCH_STEPS];
    struct watch_entry log[WATCH_LOG_ENTRIES];
};

static inline unsigned
watch_slot(__u64 pc)
{
    return pc / sizeof(__u32) % WATCH_STEPS;
}

#endif
