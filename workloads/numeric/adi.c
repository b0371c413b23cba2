/* After PolyBench/C's adi: a tridiagonal solve for each line. */

#include "runtime/numeric.h"

WORKLOAD(.summary = "Diffusion by alternating implicit sweeps",
         .optimisation = 3, .ops = 996004000, .simulated_ops = 100000);

#define SIDE DIM(1000, 20)

#define COUPLING 0.3

/* Points are `along` apart on the line, and `aside` from the next line's. */
__attribute__((always_inline)) static inline void
solve(double *to, const double *from, double *ratio, double *rest, long points,
      long along, long aside)
{
    to[0] = rest[0] = 1;
    ratio[0] = 0;
    for (long k = 1; k < points - 1; k++) {
        const double *at = from + k * along;
        ratio[k] = COUPLING / (1 + 2 * COUPLING - COUPLING * ratio[k - 1]);
        rest[k] = (COUPLING * at[-aside] + (1 - 2 * COUPLING) * at[0] +
                   COUPLING * at[aside] + COUPLING * rest[k - 1]) /
                  (1 + 2 * COUPLING - COUPLING * ratio[k - 1]);
    }
    to[(points - 1) * along] = 1;
    for (long k = points - 2; k > 0; k--)
        to[k * along] = ratio[k] * to[(k + 1) * along] + rest[k];
}

SHAPE
{
    return (struct shape){
        .repeats = 500,
        .arrays = {SIDE * SIDE, SIDE * SIDE, SIDE * SIDE, SIDE * SIDE},
        .phases = {EVEN(SIDE - 2, 1, SIDE - 2), EVEN(SIDE - 2, 1, SIDE - 2)},
    };
}

ROW
{
    MATRIX(ratios, 2, SIDE);
    MATRIX(rests, 3, SIDE);
    int line = i + 1;
    if (phase == 0)
        solve(arrays[1] + line, arrays[0] + line, ratios[line], rests[line],
              SIDE, SIDE, 1);
    else
        solve(arrays[0] + (long)line * SIDE, arrays[1] + (long)line * SIDE,
              ratios[line], rests[line], SIDE, 1, SIDE);
    return SIDE - 2;
}
