/* After PolyBench/C's bicg: two stores an iteration. */

#include "runtime/numeric.h"

WORKLOAD(.summary = "Products of a matrix and its transpose with vectors",
         .optimisation = 3, .ops = 3990000, .simulated_ops = 100000);

#define ROWS DIM(2100, 42)
#define COLUMNS DIM(1900, 38)

SHAPE
{
    return (struct shape){
        .arrays = {ROWS * COLUMNS, COLUMNS, ROWS, COLUMNS, ROWS},
        .phases = {EVEN(ROWS, 1, COLUMNS)},
    };
}

ROW
{
    MATRIX(matrix, 0, COLUMNS);
    VECTOR(by_column, 1);
    VECTOR(by_row, 2);
    VECTOR(right, 3);
    VECTOR(left, 4);
    by_row[i] = 0;
    for (int k = 0; k < COLUMNS; k++) {
        by_column[k] += left[i] * matrix[i][k];
        by_row[i] += matrix[i][k] * right[k];
    }
    return COLUMNS;
}
