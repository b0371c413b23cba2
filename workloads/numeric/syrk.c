/* After PolyBench/C's syrk, which walks down columns. */

#include "runtime/numeric.h"

WORKLOAD(.summary = "A symmetric rank-k update", .optimisation = 3,
         .ops = 720600000, .simulated_ops = 100000);

#define SIDE DIM(1200, 30)
#define DEPTH DIM(1000, 20)

SHAPE
{
    return (struct shape){
        .arrays = {SIDE * SIDE, SIDE * DEPTH},
        .phases = {{SIDE, DEPTH, (uint64_t)DEPTH * SIDE * (SIDE + 1) / 2,
                    2 * SIDE / 3}},
    };
}

ROW
{
    MATRIX(out, 0, SIDE);
    MATRIX(in, 1, DEPTH);
    for (int k = 0; j == 0 && k <= i; k++)
        out[i][k] *= 0.75;
    for (int k = 0; k <= i; k++)
        out[i][k] += 1.5 * in[i][j] * in[k][j];
    return i + 1;
}
