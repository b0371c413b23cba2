/* After PolyBench/C's seidel-2d: a chain of adds and a divide. */

#include "runtime/numeric.h"

WORKLOAD(.summary = "A nine-point stencil, in place", .optimisation = 3,
         .ops = 1996002000, .simulated_ops = 100000);

#define SIDE DIM(2000, 40)

SHAPE
{
    return (struct shape){
        .repeats = 500,
        .arrays = {SIDE * SIDE},
        .phases = {EVEN(SIDE - 2, 1, SIDE - 2)},
    };
}

ROW
{
    MATRIX(grid, 0, SIDE);
    double *above = grid[i], *here = grid[i + 1], *below = grid[i + 2];
    for (int x = 1; x < SIDE - 1; x++)
        here[x] =
            (above[x - 1] + above[x] + above[x + 1] + here[x - 1] + here[x] +
             here[x + 1] + below[x - 1] + below[x] + below[x + 1]) /
            9;
    return SIDE - 2;
}
