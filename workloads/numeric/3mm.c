/* After PolyBench/C's 3mm, which walks down columns. */

#include "runtime/numeric.h"

WORKLOAD(.summary = "The product of two matrix products", .optimisation = 3,
         .ops = 2700000000, .simulated_ops = 100000);

#define ROWS DIM(800, 16)
#define MIDDLE DIM(900, 18)
#define LEFT_DEPTH DIM(1000, 20)
#define COLUMNS DIM(1100, 22)
#define RIGHT_DEPTH DIM(1200, 24)

__attribute__((always_inline)) static inline int
multiply(double *out, const double *left, const double *right, int i, int j,
         int depth, int columns)
{
    out[i * columns + j] = 0;
    for (int k = 0; k < depth; k++)
        out[i * columns + j] += left[i * depth + k] * right[k * columns + j];
    return depth;
}

SHAPE
{
    return (struct shape){
        .arrays = {ROWS * MIDDLE, ROWS * LEFT_DEPTH, LEFT_DEPTH * MIDDLE,
                   MIDDLE * COLUMNS, MIDDLE * RIGHT_DEPTH,
                   RIGHT_DEPTH * COLUMNS, ROWS * COLUMNS},
        .in_turn = true,
        .phases = {EVEN(ROWS, MIDDLE, LEFT_DEPTH),
                   EVEN(MIDDLE, COLUMNS, RIGHT_DEPTH),
                   EVEN(ROWS, COLUMNS, MIDDLE)},
    };
}

ROW
{
    if (phase == 0)
        return multiply(arrays[0], arrays[1], arrays[2], i, j, LEFT_DEPTH,
                        MIDDLE);
    if (phase == 1)
        return multiply(arrays[3], arrays[4], arrays[5], i, j, RIGHT_DEPTH,
                        COLUMNS);
    return multiply(arrays[6], arrays[0], arrays[3], i, j, MIDDLE, COLUMNS);
}
