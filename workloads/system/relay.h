/* Running a child whose standard streams are the host's. */

#ifndef WORKLOADS_SYSTEM_RELAY_H
#define WORKLOADS_SYSTEM_RELAY_H

#include <stdbool.h>

#include "host_call.h"

struct child
{
    char **argv, **environment;
    /* The standard input is the file `input_file` if there is one. Otherwise
     * it is a pipe, filled by the request `input`. */
    const char *input_file;
    enum host_request input, output;
    /* Runs in the child, just before exec. May be NULL. */
    void (*prepare)(void);
    /* Whether the child's end is the program's, which the host hears of. */
    bool is_program;
};

/* Gives the wait status. The child's own children may outlive it. */
int run_child(const struct child *child);

/* Sends the rest of a descriptor, or as much as a non-blocking one has.
 * Gives whether more may come. */
bool send_to_host(int descriptor, enum host_request request);

/* Ends init if `result` is negative. Linux then panics, with this message. */
int must(int result, const char *what);

#endif
