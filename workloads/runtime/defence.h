/*
 * What a defence's workload sees, besides workload.h. It has a choice called
 * scheme, whose value "unprotected" is its baseline, and one called bug.
 */

#ifndef WORKLOADS_RUNTIME_DEFENCE_H
#define WORKLOADS_RUNTIME_DEFENCE_H

#include "random.h"
#include "tags.h"
#include "workload.h"

/* False with mte=off, when a scheme that is made of tags must do nothing. */
bool tags_are_on(void);

/* Whether a load with the wrong tag faults there and then. */
bool load_faults_are_precise(void);

/* Zeroed, untouched memory. If `taggable`, its tags are 0 and are checked. */
void *map_memory(size_t bytes, bool taggable);

/* Like measure(), and has the runtime prove that tags are being checked. */
void measure_scheme(kernel_function *kernel);

/* Ends a run whose bug nothing has stopped: with status 3 if it did harm. */
_Noreturn void bug_survived(bool did_harm);

/* For a scheme's own check, in software: says why, and raises SIGABRT. */
_Noreturn void bug_stopped(const char *why);

#endif
