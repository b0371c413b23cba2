/* After PolyBench/C's syr2k, which walks down columns. */

#include "runtime/numeric.h"

WORKLOAD(.summary = "A symmetric rank-2k update", .optimisation = 3,
         .ops = 720600000, .simulated_ops = 100000);

#define SIDE DIM(1200, 30)
#define DEPTH DIM(1000, 20)

SHAPE
{
    return (struct shape){
        .arrays = {SIDE * SIDE, SIDE * DEPTH, SIDE * DEPTH},
        .phases = {{SIDE, DEPTH, (uint64_t)DEPTH * SIDE * (SIDE + 1) / 2,
                    2 * SIDE / 3}},
    };
}

ROW
{
    MATRIX(out, 0, SIDE);
    MATRIX(first, 1, DEPTH);
    MATRIX(second, 2, DEPTH);
    for (int k = 0; j == 0 && k <= i; k++)
        out[i][k] *= 0.75;
    for (int k = 0; k <= i; k++)
        out[i][k] += first[k][j] * 1.5 * second[i][j] +
                     second[k][j] * 1.5 * first[i][j];
    return i + 1;
}
