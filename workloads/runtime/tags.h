/* What a workload that sets tags itself includes. */

#ifndef WORKLOADS_RUNTIME_TAGS_H
#define WORKLOADS_RUNTIME_TAGS_H

#include "arch/tags.h"
#include "workload.h"

#endif
