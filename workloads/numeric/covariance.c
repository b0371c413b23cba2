/* After PolyBench/C's covariance, less its short centring of the data. */

#include "runtime/numeric.h"

WORKLOAD(.summary = "The covariance matrix of centred samples",
         .optimisation = 3, .ops = 1008840000, .simulated_ops = 100000);

#define FEATURES DIM(1200, 28)
#define SAMPLES DIM(1400, 32)

SHAPE
{
    return (struct shape){
        .arrays = {SAMPLES * FEATURES, FEATURES * FEATURES},
        .phases = {{FEATURES, FEATURES,
                    (uint64_t)SAMPLES * FEATURES * (FEATURES + 1) / 2,
                    FEATURES / 3}},
    };
}

ROW
{
    MATRIX(samples, 0, FEATURES);
    MATRIX(out, 1, FEATURES);
    if (j < i)
        return 0;
    out[i][j] = 0;
    for (int k = 0; k < SAMPLES; k++)
        out[i][j] += samples[k][i] * samples[k][j];
    out[j][i] = out[i][j] /= SAMPLES - 1;
    return SAMPLES;
}
