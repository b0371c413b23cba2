/* Copies of one numeric kernel, each of which goes through its rows in turn.
 */

#ifndef WORKLOADS_RUNTIME_ROWS_H
#define WORKLOADS_RUNTIME_ROWS_H

#include "internal.h"
#include "sandbox.h"
#include "shape.h"

/* That a run makes of its kernel: the regions, the rehearsal and a warm-up. */
#define MAX_CALLS (MAX_REPS + 2)

typedef int row_function(ROW_PARAMETERS);

struct cursor
{
    int i, j;
    int length;  /* of the last row that was not empty */
    double owed; /* operations that this phase is behind */
    int rows;    /* taken since `work` was last checked */
    uint64_t work;
};

struct instance
{
    char *memory;
    row_function *native; /* or NULL, if it is sandboxed */
    struct sandbox sandbox;
    double *arrays[MAX_ARRAYS];
    struct cursor cursors[MAX_PHASES];
    uint64_t ops; /* asked of it so far */
};

/* Call it once, and first. Returns the bytes that an instance needs. */
size_t lay_out(const struct shape *shape, bool mini);

/* Enough to fill the caches. */
uint64_t warm_ops(void);

void start_native(struct instance *instance, char *memory, row_function *row);
void start_sandboxed(struct instance *instance, char *memory,
                     const struct module *module);

void advance(struct instance *instance, uint64_t ops);

void expect_same_arrays(const struct instance *one,
                        const struct instance *other);

#endif
