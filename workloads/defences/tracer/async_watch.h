/*
 * A watchpoint that never stops an access: it runs in asynchronous mode. On
 * today's machines it learns only that some access happened, and that late.
 * The proposals of docs/proposals.md tell it more, and it uses what it finds.
 */

#ifndef WORKLOADS_DEFENCES_TRACER_ASYNC_WATCH_H
#define WORKLOADS_DEFENCES_TRACER_ASYNC_WATCH_H

#include "watch.h"

/* `log` is called after the access. What is not known of it is null. Returns
 * whether every access will be reported, with its PC and its address. */
bool watch_asynchronously(void *buffer, size_t bytes, access_function *log);

/* Call this at least once for every 1,024 accesses. */
void drain_mismatch_log(void);

void unwatch_asynchronously(void);

#endif
