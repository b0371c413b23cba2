/* After PolyBench/C's gesummv: two stores an iteration. */

#include "runtime/numeric.h"

WORKLOAD(.summary = "The sum of two matrix-vector products", .optimisation = 3,
         .ops = 1690000, .simulated_ops = 100000);

#define SIDE DIM(1300, 30)

SHAPE
{
    return (struct shape){
        .arrays = {SIDE * SIDE, SIDE * SIDE, SIDE, SIDE, SIDE},
        .phases = {EVEN(SIDE, 1, SIDE)},
    };
}

ROW
{
    MATRIX(first, 0, SIDE);
    MATRIX(second, 1, SIDE);
    VECTOR(partial, 2);
    VECTOR(in, 3);
    VECTOR(out, 4);
    partial[i] = out[i] = 0;
    for (int k = 0; k < SIDE; k++) {
        partial[i] += first[i][k] * in[k];
        out[i] += second[i][k] * in[k];
    }
    out[i] = 1.5 * partial[i] + 0.75 * out[i];
    return SIDE;
}
