#include "random.h"

#include "internal.h"

uint64_t
first_random(void)
{
    return (options.seed + 1) * UINT64_C(0x9e3779b97f4a7c15);
}
