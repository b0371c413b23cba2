/* Calls from a booted guest to the simulator. */

#ifndef WORKLOADS_SYSTEM_HOST_CALL_H
#define WORKLOADS_SYSTEM_HOST_CALL_H

#include "../../model/system/host_call_abi.h"

/* Gives -1 where nothing answers, as on silicon. */
static inline int64_t
call_host(enum host_request request, const void *buffer, uint64_t bytes)
{
    struct host_call call = {HOST_CALL_MAGIC, request, (uintptr_t)buffer,
                             bytes, -1};
    register struct host_call *address __asm__("x0") = &call;
    __asm__ volatile("hint #0x7a\n\tisb" : : "r"(address) : "memory");
    return call.result;
}

#endif
