/* The CPUs that a run is on. */

#define _GNU_SOURCE

#include <ctype.h>
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "internal.h"

#define MIDR_IMPLEMENTER_SHIFT 24

void
pin_to_cpus(const char *list)
{
    cpu_set_t wanted;
    CPU_ZERO(&wanted);
    for (const char *at = list;;) {
        char *end;
        unsigned long cpu = strtoul(at, &end, 10);
        if (!isdigit((unsigned char)*at) || cpu >= CPU_SETSIZE ||
            (*end && *end != ','))
            fail(STATUS_USAGE, "cpus=%s: expected numbers, such as 4,5", list);
        CPU_SET(cpu, &wanted);
        if (!*end)
            break;
        at = end + 1;
    }

    cpu_set_t given;
    if (sched_setaffinity(0, sizeof wanted, &wanted) != 0 ||
        sched_getaffinity(0, sizeof given, &given) != 0)
        fail(STATUS_USAGE, "cpus=%s: cannot run there: %s", list,
             strerror(errno));
    if (!CPU_EQUAL(&wanted, &given))
        fail(STATUS_USAGE, "cpus=%s: some are offline, or not allowed", list);
}

/* Implementer 0 is reserved for software, and QEMU's own CPU has it. */
bool
cpu_is_emulated(void)
{
    if (!(getauxval(AT_HWCAP) & HWCAP_CPUID))
        return false;
    uint64_t midr;
    __asm__ volatile("mrs %0, midr_el1" : "=r"(midr));
    return (midr >> MIDR_IMPLEMENTER_SHIFT & 0xff) == 0;
}
