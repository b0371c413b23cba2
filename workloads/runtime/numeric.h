/*
 * What a numeric kernel sees. Its file is compiled twice: natively, and to
 * WebAssembly, which wasm2c turns back into C. Both end up in one binary.
 *
 * A kernel is a few phases, each a nest of loops. A row is one run of the
 * innermost loop, and an operation is one iteration of that. So that a short
 * region stands for the whole, it takes rows from every phase, in proportion.
 */

#ifndef WORKLOADS_RUNTIME_NUMERIC_H
#define WORKLOADS_RUNTIME_NUMERIC_H

#include "shape.h"

/* A phase whose rows are all of one length. */
#define EVEN(outer, inner, length)                                            \
    {outer, inner, (uint64_t)(outer) * (inner) * (length), 0}

/* A dimension in each dataset. It is a constant in the compiled loops. */
#define DIM(in_large, in_mini) (mini ? (in_mini) : (in_large))

#define VECTOR(name, index) double *const name = arrays[index]
#define MATRIX(name, index, columns)                                          \
    double(*const name)[columns] = (void *)arrays[index]

/* Heads the code for one row, which returns how many operations it made. */
#define ROW                                                                   \
    __attribute__((always_inline)) static inline int row(ROW_PARAMETERS);     \
    EXPORTED int kernel_row(ROW_PARAMETERS)                                   \
    {                                                                         \
        return mini ? row(arrays, phase, i, j, true)                          \
                    : row(arrays, phase, i, j, false);                        \
    }                                                                         \
    static inline int row(ROW_PARAMETERS)

#ifdef __wasm__

#define EXPORTED __attribute__((export_name("row")))
#define WORKLOAD(...)
#define SHAPE __attribute__((unused)) static struct shape shape_of(bool mini)

#else

#include "workload.h"

#define EXPORTED

/* Heads the function that gives the kernel's shape. */
#define SHAPE                                                                 \
    static struct shape shape_of(bool mini);                                  \
    void run_workload(void)                                                   \
    {                                                                         \
        bool mini = chosen(&dataset, "mini");                                 \
        struct shape shape = shape_of(mini);                                  \
        run_kernel(&shape, mini, chosen(&form, "wasm"));                      \
    }                                                                         \
    static struct shape shape_of(bool mini)

CHOICE(form, "wasm", "wasm|native", "compiled through wasm2c, or directly");
CHOICE(dataset, "large", "large|mini",
       "PolyBench's LARGE sizes, or tiny ones");

#endif

#endif
