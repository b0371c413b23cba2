/*
 * What a workload sees of the runtime.
 *
 * A workload is one file: a WORKLOAD declaration, its parameters, and
 * run_workload(). mtesim/spec/workloads.py reads the same declarations from
 * the source, so each starts a line and takes only literals.
 */

#ifndef WORKLOADS_RUNTIME_WORKLOAD_H
#define WORKLOADS_RUNTIME_WORKLOAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "arch/address.h"

/* Three times the lines of an 8 MiB cache: what a warm-up need touch. */
#define WARM_LINES (UINT64_C(3) * 8 * 1024 * 1024 / LINE_BYTES)

struct workload
{
    const char *file;
    const char *summary;
    int optimisation;       /* the -O level that the build gives this file */
    uint64_t ops;           /* the default length of a region */
    uint64_t simulated_ops; /* a length that a simulator can afford */
    int uses_tags; /* 1: made of tag instructions, so tagged in every mode */
    int tags_heap; /* 1: mte= also sets the C library's heap tagging */
    const char *flags;     /* more for the compiler */
    const char *libraries; /* to link, with spaces between */
    const char *debian;    /* the arm64 packages that have them, with commas */
};

enum parameter_kind
{
    PARAMETER_NUMBER,
    PARAMETER_SIZE,
    PARAMETER_CHOICE,
};

struct parameter
{
    const char *name;
    enum parameter_kind kind;
    const char *text;    /* the default, until the command line replaces it */
    const char *allowed; /* "LOW..HIGH", or "this|that" for a choice */
    const char *help;
    uint64_t value; /* the number, the bytes, or the index of the choice */
    struct parameter *next;
};

/* EMBEDDED is defined where the build makes one workload a part of another. */
#ifdef EMBEDDED
#define WORKLOAD(...) extern const struct workload workload
#define declare_parameter declare_embedded
#else
#define WORKLOAD(...)                                                         \
    const struct workload workload = {.file = __FILE__, __VA_ARGS__}
#endif

/* Each takes (name, default, allowed, help) and defines the variable `name`.
 * A size is a whole number of 16-byte granules. */
#define NUMBER(...) PARAMETER(PARAMETER_NUMBER, __VA_ARGS__)
#define SIZE(...) PARAMETER(PARAMETER_SIZE, __VA_ARGS__)
#define CHOICE(...) PARAMETER(PARAMETER_CHOICE, __VA_ARGS__)

/* Declares that each operation keeps a block of `size` bytes until the run
 * ends, whenever the parameter `choice` is one of "these|values". `mtesim
 * measure` then limits ops=, so that a device does not run out of memory. */
#define KEEPS_BLOCKS(size, choice, values)                                    \
    _Static_assert(sizeof(size) == sizeof(choice), "both are parameters")

/* Declares that when the parameter `choice` is "value", the workload loads the
 * kernel module of modules/NAME.c, as NAME.ko in its working folder. mtesim
 * then boots a kernel, and builds the module for it. */
#define NEEDS_MODULE(choice, value, name)                                     \
    _Static_assert(sizeof(choice) == sizeof(struct parameter),                \
                   "it is a parameter")

#define PARAMETER(kind, id, initial, allowed, help)                           \
    static struct parameter id;                                               \
    __attribute__((constructor)) static void declare_##id(void)               \
    {                                                                         \
        declare_parameter(&(id));                                             \
    }                                                                         \
    static struct parameter id = {#id, kind, initial, allowed, help, 0, NULL}

extern const struct workload workload;

/* The workload's entry point: set up, call measure() once, check. */
void run_workload(void);

void declare_parameter(struct parameter *parameter);
bool chosen(const struct parameter *choice, const char *text);

/* Embedded workloads' parameters have their defaults, unless this sets them.
 */
void declare_embedded(struct parameter *parameter);
void set_embedded(const char *name, const char *text);

/* Zeroed memory with every line touched. Unless mte=off it is tagged, and the
 * runtime proves after the run that it is checked. */
void *map_checked(size_t bytes);

/* Has the runtime prove the same of a block from malloc, which must stay. */
void note_checked(void *block, size_t bytes);

/* Zeroed memory that is never tagged. Nothing has touched it yet. */
void *map_untagged(size_t bytes);

/* Loads a byte from each line that steps of `stride` bytes would visit. */
void touch_lines(const void *start, size_t bytes, size_t stride);

/* The tag of the memory at `pointer`. The CPU must have MTE. */
unsigned memory_tag(const void *pointer);

/* Performs the next `ops` operations, carrying on from the previous call. */
typedef void kernel_function(uint64_t ops);

/* Runs `kernel` briefly to fetch its code, then once in each rep's region. */
void measure(kernel_function *kernel);

/* For a kernel that can only stop every `unit` operations: how many units to
 * perform. What is rounded off is carried to the next call. */
uint64_t whole_units(uint64_t ops, uint64_t unit);

/* How many operations measure() asks for in all. */
uint64_t total_ops(void);

/* Ends the run with status 1 and no rows unless the two are equal. */
void expect(const char *what, uint64_t actual, uint64_t expected);

/* Ends the run with status 2, for parameters that do not go together. */
_Noreturn void refuse(const char *why);

#endif
