/* After PolyBench/C's ludcmp, less its short solve: lu with no store in the
 * loop. */

#include "runtime/numeric.h"

WORKLOAD(.summary = "LU factorisation, summing in a register",
         .optimisation = 3, .ops = 2664667000, .simulated_ops = 100000);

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
    double rest = matrix[i][j];
    for (int k = 0; k < length; k++)
        rest -= matrix[i][k] * matrix[k][j];
    matrix[i][j] = j < i ? rest / matrix[j][j] : rest;
    return length;
}
