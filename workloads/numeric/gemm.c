/* After PolyBench/C's gemm: one store for each multiply-add. */

#include "runtime/numeric.h"

WORKLOAD(.summary = "Matrix product, a row of the result at a time",
         .optimisation = 3, .ops = 1320000000, .simulated_ops = 100000);

#define ROWS DIM(1000, 20)
#define COLUMNS DIM(1100, 25)
#define DEPTH DIM(1200, 30)

SHAPE
{
    return (struct shape){
        .arrays = {ROWS * COLUMNS, ROWS * DEPTH, DEPTH * COLUMNS},
        .phases = {EVEN(ROWS, DEPTH, COLUMNS)},
    };
}

ROW
{
    MATRIX(out, 0, COLUMNS);
    MATRIX(left, 1, DEPTH);
    MATRIX(right, 2, COLUMNS);
    for (int k = 0; j == 0 && k < COLUMNS; k++)
        out[i][k] *= 0.75;
    for (int k = 0; k < COLUMNS; k++)
        out[i][k] += 1.5 * left[i][j] * right[j][k];
    return COLUMNS;
}
