/* After PolyBench/C's 2mm, which walks down columns. */

#include "runtime/numeric.h"

WORKLOAD(.summary = "Two chained matrix products", .optimisation = 3,
         .ops = 1656000000, .simulated_ops = 100000);

#define ROWS DIM(800, 16)
#define MIDDLE DIM(900, 18)
#define DEPTH DIM(1100, 22)
#define COLUMNS DIM(1200, 24)

SHAPE
{
    return (struct shape){
        .arrays = {ROWS * MIDDLE, ROWS * DEPTH, DEPTH * MIDDLE,
                   MIDDLE * COLUMNS, ROWS * COLUMNS},
        .in_turn = true,
        .phases = {EVEN(ROWS, MIDDLE, DEPTH), EVEN(ROWS, COLUMNS, MIDDLE)},
    };
}

ROW
{
    MATRIX(partial, 0, MIDDLE);
    MATRIX(first, 1, DEPTH);
    MATRIX(second, 2, MIDDLE);
    MATRIX(third, 3, COLUMNS);
    MATRIX(out, 4, COLUMNS);
    if (phase == 0) {
        partial[i][j] = 0;
        for (int k = 0; k < DEPTH; k++)
            partial[i][j] += 1.5 * first[i][k] * second[k][j];
        return DEPTH;
    }
    out[i][j] *= 0.75;
    for (int k = 0; k < MIDDLE; k++)
        out[i][j] += partial[i][k] * third[k][j];
    return MIDDLE;
}
