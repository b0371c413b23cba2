/* After PolyBench/C's mvt. */

#include "runtime/numeric.h"

WORKLOAD(.summary = "Matrix-vector products, by rows and then by columns",
         .optimisation = 3, .ops = 8000000, .simulated_ops = 100000);

#define SIDE DIM(2000, 40)

SHAPE
{
    return (struct shape){
        .arrays = {SIDE * SIDE, SIDE, SIDE, SIDE, SIDE},
        .phases = {EVEN(SIDE, 1, SIDE), EVEN(SIDE, 1, SIDE)},
    };
}

ROW
{
    MATRIX(matrix, 0, SIDE);
    VECTOR(out, 1 + phase);
    VECTOR(in, 3 + phase);
    if (phase == 0) {
        for (int k = 0; k < SIDE; k++)
            out[i] += matrix[i][k] * in[k];
    } else {
        for (int k = 0; k < SIDE; k++)
            out[i] += matrix[k][i] * in[k];
    }
    return SIDE;
}
