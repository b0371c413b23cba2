/* What the runtime's files share. Workloads use workload.h. */

#ifndef WORKLOADS_RUNTIME_INTERNAL_H
#define WORKLOADS_RUNTIME_INTERNAL_H

#include "workload.h"

#define MAX_REPS 1000 /* the range of reps= in arguments.c */

enum status
{
    STATUS_DONE = 0,
    STATUS_WRONG = 1, /* the run happened and cannot be trusted */
    STATUS_USAGE = 2,
    STATUS_HARMED = 3, /* by the bug that it was asked to commit */
};

/* In the order of the choices of mte=. */
enum mte_mode
{
    MTE_OFF,
    MTE_SYNC,
    MTE_ASYNC,
    MTE_ASYMM,
};

/* The keys that every workload takes. */
struct options
{
    enum mte_mode mode;
    const char *mode_name;
    uint64_t ops;
    uint64_t reps;
    uint64_t seed;
    const char *machine;
    const char *engine;
    double ghz; /* 0 when not given */
};

extern struct options options;

/* main.c */
const char *workload_name(void);
__attribute__((format(printf, 2, 3))) _Noreturn void
fail(enum status status, const char *format, ...);

/* arguments.c */
void parse_arguments(int argc, char **argv);
void print_parameters(void);

/* cpu.c */
void pin_to_cpus(const char *list);
bool cpu_is_emulated(void);

/* mte.c */
void set_mte_mode(void);
char *map_pages(size_t bytes, int extra_protection);

/* proof.c */
void prove_memory_is_checked(void);

/* measure.c */
void print_measurements(void);

#endif
