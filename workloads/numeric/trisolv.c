/* After PolyBench/C's trisolv: each iteration stores its sum. */

#include "runtime/numeric.h"

WORKLOAD(.summary = "Forward substitution", .optimisation = 3, .ops = 1999000,
         .simulated_ops = 100000);

#define SIDE DIM(2000, 40)

SHAPE
{
    return (struct shape){
        .arrays = {SIDE * SIDE, SIDE, SIDE},
        .diagonal = SIDE,
        .phases = {{SIDE, 1, (uint64_t)SIDE * (SIDE - 1) / 2, SIDE / 4}},
    };
}

ROW
{
    MATRIX(lower, 0, SIDE);
    VECTOR(unknown, 1);
    VECTOR(known, 2);
    unknown[i] = known[i];
    for (int k = 0; k < i; k++)
        unknown[i] -= lower[i][k] * unknown[k];
    unknown[i] /= lower[i][i];
    return i;
}
