/* Asking for the proposals of docs/proposals.md, which silicon lacks. */

#ifndef WORKLOADS_RUNTIME_PROPOSALS_H
#define WORKLOADS_RUNTIME_PROPOSALS_H

#include <stdbool.h>
#include <sys/prctl.h>

#include "../../model/linux/proposals_abi.h"

/* `proposal` is one of the MTE_HAS bits. */
static inline bool
machine_has(int proposal)
{
    int present = prctl(PR_MTE_GET_PROPOSALS, 0UL, 0UL, 0UL, 0UL);
    return present > 0 && (present & proposal);
}

#endif
