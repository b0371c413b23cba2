/* After PolyBench/C's gemver. */

#include "runtime/numeric.h"

WORKLOAD(.summary = "A rank-2 update, and two matrix-vector products",
         .optimisation = 3, .ops = 12000000, .simulated_ops = 100000);

#define SIDE DIM(2000, 40)

SHAPE
{
    return (struct shape){
        .arrays = {SIDE * SIDE, SIDE, SIDE, SIDE, SIDE, SIDE, SIDE, SIDE,
                   SIDE},
        .phases = {EVEN(SIDE, 1, SIDE), EVEN(SIDE, 1, SIDE),
                   EVEN(SIDE, 1, SIDE)},
    };
}

ROW
{
    MATRIX(matrix, 0, SIDE);
    VECTOR(down, 1);
    VECTOR(across, 2);
    VECTOR(down_too, 3);
    VECTOR(across_too, 4);
    VECTOR(out, 5);
    VECTOR(partial, 6);
    VECTOR(in, 7);
    VECTOR(bias, 8);
    if (phase == 0) {
        for (int k = 0; k < SIDE; k++)
            matrix[i][k] += down[i] * across[k] + down_too[i] * across_too[k];
    } else if (phase == 1) {
        for (int k = 0; k < SIDE; k++)
            partial[i] += 0.75 * matrix[k][i] * in[k];
        partial[i] += bias[i];
    } else {
        for (int k = 0; k < SIDE; k++)
            out[i] += 1.5 * matrix[i][k] * partial[k];
    }
    return SIDE;
}
