/* After PolyBench/C's atax. */

#include "runtime/numeric.h"

WORKLOAD(.summary = "A matrix times a vector, and then its transpose",
         .optimisation = 3, .ops = 7980000, .simulated_ops = 100000);

#define ROWS DIM(1900, 38)
#define COLUMNS DIM(2100, 42)

SHAPE
{
    return (struct shape){
        .arrays = {ROWS * COLUMNS, COLUMNS, COLUMNS, ROWS},
        .phases = {EVEN(ROWS, 1, 2 * COLUMNS)},
    };
}

ROW
{
    MATRIX(matrix, 0, COLUMNS);
    VECTOR(in, 1);
    VECTOR(out, 2);
    VECTOR(partial, 3);
    partial[i] = 0;
    for (int k = 0; k < COLUMNS; k++)
        partial[i] += matrix[i][k] * in[k];
    for (int k = 0; k < COLUMNS; k++)
        out[k] += matrix[i][k] * partial[i];
    return 2 * COLUMNS;
}
