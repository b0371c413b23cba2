/*
 * How a program in a booted guest talks to the simulator. It executes
 * `hint #0x7a` with X0 pointing to a struct host_call. Silicon ignores the
 * hint, and leaves `result` as it was. The guest and both engines include
 * this header.
 */

#ifndef MODEL_SYSTEM_HOST_CALL_ABI_H
#define MODEL_SYSTEM_HOST_CALL_ABI_H

#include <stdint.h>

enum host_request
{
    /* These fill the buffer, and give the number of bytes: 0 at the end. */
    HOST_READ_JOB, /* a tar archive of the run's files */
    HOST_READ_INPUT,
    HOST_POLL_INPUT, /* gives -1 where HOST_READ_INPUT would have to wait */

    /* These take the whole buffer, and give -1 if the host cannot. */
    HOST_WRITE_OUTPUT,
    HOST_WRITE_ERROR,
    HOST_WRITE_SYMBOLS, /* /proc/iomem, and then /proc/kallsyms */
    HOST_WRITE_FILES,   /* a tar archive of what the program wrote */
    HOST_WRITE_METRICS, /* lines of NAME VALUE */

    /* Linux has booted. The guest resumes from here in every run. */
    HOST_BOOTED,
    /* Set-up is over: warm the caches from now on, and heed markers. */
    HOST_FOLLOW,
    /* Nothing more is to be measured. */
    HOST_STOP_FOLLOWING,
    /* The program has ended. `buffer` is its wait status, and `bytes` is the
     * most memory that one of its processes had. */
    HOST_PROGRAM_ENDED,
    HOST_POWER_OFF,
};

/* A hint whose X0 does not lead to this value is not a call. */
#define HOST_CALL_MAGIC UINT64_C(0x6d746573696d0001)

struct host_call
{
    uint64_t magic;
    uint64_t request;
    /* The buffer's pages must be resident. */
    uint64_t buffer, bytes;
    int64_t result;
};

#endif
