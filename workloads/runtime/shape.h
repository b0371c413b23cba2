/* What a numeric kernel and the runtime that runs its rows both need. */

#ifndef WORKLOADS_RUNTIME_SHAPE_H
#define WORKLOADS_RUNTIME_SHAPE_H

#include <stdbool.h>
#include <stdint.h>

#define MAX_ARRAYS 9
#define MAX_PHASES 3

struct phase
{
    int outer, inner; /* its rows are (i, j), for i < outer and j < inner */
    uint64_t work;    /* the operations in them all */
    int typical;      /* an i whose rows are of average cost, if they differ */
};

struct shape
{
    int repeats;            /* of all the phases, in a whole run; or 0 for 1 */
    int arrays[MAX_ARRAYS]; /* doubles in each */
    int diagonal; /* the side of array 0, if its diagonal must be large */
    bool in_turn; /* the phases are alike, and each has the caches to itself */
    struct phase phases[MAX_PHASES];
};

#define ROW_PARAMETERS                                                        \
    double *const *arrays, int phase, int i, int j, bool mini

int kernel_row(ROW_PARAMETERS);
void run_kernel(const struct shape *shape, bool mini, bool wasm);

#endif
