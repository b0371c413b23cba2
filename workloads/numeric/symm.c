/* After PolyBench/C's symm, which stores down columns. */

#include "runtime/numeric.h"

WORKLOAD(.summary = "A symmetric matrix times another", .optimisation = 3,
         .ops = 599400000, .simulated_ops = 100000);

#define SIDE DIM(1000, 20)
#define COLUMNS DIM(1200, 30)

SHAPE
{
    return (struct shape){
        .arrays = {SIDE * COLUMNS, SIDE * SIDE, SIDE * COLUMNS},
        .phases = {{SIDE, COLUMNS, (uint64_t)COLUMNS * SIDE * (SIDE - 1) / 2,
                    2 * SIDE / 3}},
    };
}

ROW
{
    MATRIX(out, 0, COLUMNS);
    MATRIX(symmetric, 1, SIDE);
    MATRIX(in, 2, COLUMNS);
    double sum = 0;
    for (int k = 0; k < i; k++) {
        out[k][j] += 1.5 * in[i][j] * symmetric[i][k];
        sum += in[k][j] * symmetric[i][k];
    }
    out[i][j] = 0.75 * out[i][j] + 1.5 * (in[i][j] * symmetric[i][i] + sum);
    return i;
}
