/* What the drop-in heap owes a program, whatever the kernel's page size. */

#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define KIB ((size_t)1024)

static uintptr_t
address_of(const void *block)
{
    return (uintptr_t)block << 8 >> 8;
}

static int
is_page_aligned(size_t page)
{
    void *blocks[] = {valloc(100), valloc(100), pvalloc(100), pvalloc(70000)};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) {
        if (!blocks[i] || address_of(blocks[i]) % page != 0)
            return 0;
    }
    return malloc_usable_size(blocks[2]) >= page &&
           malloc_usable_size(blocks[3]) >= (70000 / page + 1) * page;
}

/* Whether a whole page lies between a large block's pages and the next's. */
static int
has_guard_page(size_t page)
{
    size_t bytes = 55 * KIB;
    void *first = malloc(bytes), *second = malloc(bytes);
    size_t gap = address_of(second) - address_of(first);
    free(first);
    free(second);
    return gap >= (bytes / page + 2) * page;
}

int
main(void)
{
    size_t page = getpagesize();
    printf("page=%zu aligned=%d guarded=%d\n", page, is_page_aligned(page),
           has_guard_page(page));
    return 0;
}
