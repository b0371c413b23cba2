/* After PolyBench/C's fdtd-2d, less its source along one edge. */

#include "runtime/numeric.h"

WORKLOAD(.summary = "An electromagnetic field, stepped on three grids",
         .optimisation = 3, .ops = 1797800500, .simulated_ops = 100000);

#define ROWS DIM(1000, 20)
#define COLUMNS DIM(1200, 30)

SHAPE
{
    return (struct shape){
        .repeats = 500,
        .arrays = {ROWS * COLUMNS, ROWS * COLUMNS, ROWS * COLUMNS},
        .phases = {EVEN(ROWS - 1, 1, COLUMNS), EVEN(ROWS, 1, COLUMNS - 1),
                   EVEN(ROWS - 1, 1, COLUMNS - 1)},
    };
}

ROW
{
    MATRIX(across, 0, COLUMNS);
    MATRIX(down, 1, COLUMNS);
    MATRIX(magnetic, 2, COLUMNS);
    if (phase == 0) {
        for (int x = 0; x < COLUMNS; x++)
            down[i + 1][x] -= 0.5 * (magnetic[i + 1][x] - magnetic[i][x]);
        return COLUMNS;
    }
    if (phase == 1) {
        for (int x = 1; x < COLUMNS; x++)
            across[i][x] -= 0.5 * (magnetic[i][x] - magnetic[i][x - 1]);
    } else {
        for (int x = 0; x < COLUMNS - 1; x++)
            magnetic[i][x] -= 0.7 * (across[i][x + 1] - across[i][x] +
                                     down[i + 1][x] - down[i][x]);
    }
    return COLUMNS - 1;
}
