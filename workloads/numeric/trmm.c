/* After PolyBench/C's trmm, which walks down columns. */

#include "runtime/numeric.h"

WORKLOAD(.summary = "A triangular matrix times another, in place",
         .optimisation = 3, .ops = 599400000, .simulated_ops = 100000);

#define SIDE DIM(1000, 20)
#define COLUMNS DIM(1200, 30)

SHAPE
{
    return (struct shape){
        .arrays = {SIDE * SIDE, SIDE * COLUMNS},
        .phases = {{SIDE, COLUMNS, (uint64_t)COLUMNS * SIDE * (SIDE - 1) / 2,
                    SIDE / 3}},
    };
}

ROW
{
    MATRIX(triangle, 0, SIDE);
    MATRIX(out, 1, COLUMNS);
    for (int k = i + 1; k < SIDE; k++)
        out[i][j] += triangle[k][i] * out[k][j];
    out[i][j] *= 0.75;
    return SIDE - 1 - i;
}
