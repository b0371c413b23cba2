/* After PolyBench/C's heat-3d: it writes one grid while it reads another. */

#include "runtime/numeric.h"

WORKLOAD(.summary = "A seven-point stencil between two cubes",
         .optimisation = 3, .ops = 1643032000, .simulated_ops = 100000);

#define SIDE DIM(120, 10)

static inline double
flow(double after, double here, double before)
{
    return 0.125 * (after - 2 * here + before);
}

SHAPE
{
    return (struct shape){
        .repeats = 500,
        .arrays = {SIDE * SIDE * SIDE, SIDE * SIDE * SIDE},
        .phases = {EVEN(SIDE - 2, SIDE - 2, SIDE - 2),
                   EVEN(SIDE - 2, SIDE - 2, SIDE - 2)},
    };
}

ROW
{
    MATRIX(from, phase, SIDE);
    MATRIX(to, 1 - phase, SIDE);
    int y = (i + 1) * SIDE + j + 1;
    for (int x = 1; x < SIDE - 1; x++) {
        double here = from[y][x];
        to[y][x] = flow(from[y + SIDE][x], here, from[y - SIDE][x]) +
                   flow(from[y + 1][x], here, from[y - 1][x]) +
                   flow(from[y][x + 1], here, from[y][x - 1]) + here;
    }
    return SIDE - 2;
}
