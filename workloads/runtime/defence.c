#include "defence.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "internal.h"

bool
tags_are_on(void)
{
    return options.mode != MTE_OFF;
}

bool
load_faults_are_precise(void)
{
    return options.mode == MTE_SYNC || options.mode == MTE_ASYMM;
}

void *
map_memory(size_t bytes, bool taggable)
{
    return map_pages(bytes, taggable ? PROT_MTE : 0);
}

void
measure_scheme(kernel_function *kernel)
{
    map_checked(GRANULE_BYTES);
    measure(kernel);
}

void
bug_survived(bool did_harm)
{
    if (did_harm)
        fail(STATUS_HARMED, "the bug went unnoticed, and did its harm");
    fail(STATUS_DONE, "the bug did no harm");
}

void
bug_stopped(const char *why)
{
    fprintf(stderr, "%s: stopped: %s\n", workload_name(), why);
    abort();
}
