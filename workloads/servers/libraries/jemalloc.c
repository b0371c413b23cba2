/*
 * Stands in for libjemalloc.so.2, which tags nothing. Debian's redis links
 * that library, and with this one its heap is the C library's.
 */

#include <stdlib.h>
#include <string.h>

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

/* Redis insists on creating an arena and a cache, and on reading statistics.
 * Whatever it reads is 0, and whatever it sets is ignored. */
int
mallctl(const char *name, void *value, const size_t *bytes)
{
    (void)name;
    if (value)
        memset(value, 0, *bytes);
    return 0;
}

void
malloc_stats_print(void)
{}
