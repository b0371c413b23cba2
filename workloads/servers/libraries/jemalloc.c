/*
 * Stands in for libjemalloc.so.2, which tags nothing. Debian's redis links
 * that library, and with this one its heap is the C library's.
 */

#include <errno.h>
#include <stdlib.h>

#include "arch/address.h"

void *
mallocx(size_t bytes, int flags)
{
    (void)flags;
    return malloc(bytes);
}

void *
rallocx(void *block, size_t bytes, int flags)
{
    (void)flags;
    return realloc(block, bytes);
}

void
dallocx(void *block, int flags)
{
    (void)flags;
    free(block);
}

/* How large a block would be. */
size_t
nallocx(size_t bytes, int flags)
{
    (void)flags;
    return (bytes + GRANULE_BYTES - 1) / GRANULE_BYTES * GRANULE_BYTES;
}

/* There is nothing to set, and no statistic to give. */
int
mallctl(void)
{
    return ENOENT;
}

void
malloc_stats_print(void)
{}
