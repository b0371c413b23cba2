/* After PolyBench/C's jacobi-2d: it writes one grid while it reads another. */

#include "runtime/numeric.h"

WORKLOAD(.summary = "A five-point stencil between two grids",
         .optimisation = 3, .ops = 1684804000, .simulated_ops = 100000);

#define SIDE DIM(1300, 30)

SHAPE
{
    return (struct shape){
        .repeats = 500,
        .arrays = {SIDE * SIDE, SIDE * SIDE},
        .phases = {EVEN(SIDE - 2, 1, SIDE - 2), EVEN(SIDE - 2, 1, SIDE - 2)},
    };
}

ROW
{
    MATRIX(from, phase, SIDE);
    MATRIX(to, 1 - phase, SIDE);
    int y = i + 1;
    for (int x = 1; x < SIDE - 1; x++)
        to[y][x] = 0.2 * (from[y][x] + from[y][x - 1] + from[y][x + 1] +
                          from[y + 1][x] + from[y - 1][x]);
    return SIDE - 2;
}
