/* After PolyBench/C's cholesky: each iteration stores its sum. */

#include "runtime/numeric.h"

WORKLOAD(.summary = "Cholesky factorisation, in place", .optimisation = 3,
         .ops = 1333333000, .simulated_ops = 100000);

#define SIDE DIM(2000, 40)

SHAPE
{
    return (struct shape){
        .arrays = {SIDE * SIDE},
        .diagonal = SIDE,
        .phases = {{SIDE, SIDE, (uint64_t)(SIDE - 1) * SIDE * (SIDE + 1) / 6,
                    3 * SIDE / 4}},
    };
}

ROW
{
    MATRIX(matrix, 0, SIDE);
    if (j > i)
        return 0;
    for (int k = 0; k < j; k++)
        matrix[i][j] -= matrix[i][k] * matrix[j][k];
    matrix[i][j] =
        j < i ? matrix[i][j] / matrix[j][j] : __builtin_sqrt(matrix[i][i]);
    return j;
}
