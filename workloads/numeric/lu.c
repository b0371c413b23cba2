/* After PolyBench/C's lu: each iteration stores its sum. */

#include "runtime/numeric.h"

WORKLOAD(.summary = "LU factorisation, in place", .optimisation = 3,
         .ops = 2664667000, .simulated_ops = 100000);

#define SIDE DIM(2000, 40)

SHAPE
{
    return (struct shape){
        .arrays = {SIDE * SIDE},
        .diagonal = SIDE,
        .phases = {{SIDE, SIDE,
                    (uint64_t)(SIDE - 1) * SIDE * (2 * SIDE - 1) / 6,
                    5 * SIDE / 8}},
    };
}

ROW
{
    MATRIX(matrix, 0, SIDE);
    int length = i < j ? i : j;
    for (int k = 0; k < length; k++)
        matrix[i][j] -= matrix[i][k] * matrix[k][j];
    if (j < i)
        matrix[i][j] /= matrix[j][j];
    return length;
}
