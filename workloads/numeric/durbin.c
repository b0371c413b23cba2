/* After PolyBench/C's durbin, which stays in the L1 cache. */

#include "runtime/numeric.h"

WORKLOAD(.summary = "The Levinson-Durbin recursion", .optimisation = 3,
         .ops = 5997000, .simulated_ops = 100000);

#define ORDER DIM(2000, 40)

SHAPE
{
    return (struct shape){
        .arrays = {ORDER, ORDER, ORDER, 1},
        .phases = {{ORDER, 1, (uint64_t)3 * ORDER * (ORDER - 1) / 2,
                    ORDER / 2}},
    };
}

ROW
{
    VECTOR(lags, 0);
    VECTOR(solution, 1);
    VECTOR(next, 2);
    VECTOR(explained, 3);
    if (i == 0)
        *explained = 0;
    double sum = lags[i];
    for (int k = 0; k < i; k++)
        sum += lags[i - 1 - k] * solution[k];
    double reflection = -sum / (1 - *explained);
    for (int k = 0; k < i; k++)
        next[k] = solution[k] + reflection * solution[i - 1 - k];
    for (int k = 0; k < i; k++)
        solution[k] = next[k];
    solution[i] = reflection;
    *explained += (1 - *explained) * reflection * reflection;
    return 3 * i;
}
