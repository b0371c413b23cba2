/* Maps its own file a page at a time, through two descriptors, and moves it.
 */

#define _GNU_SOURCE

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#include "guest.h"

#define PAGE_BYTES 4096

int
main(int argc, char **argv)
{
    const size_t size = (size_t)2 * PAGE_BYTES;
    char *pages = map(size, false), *target = map(size, false);
    for (size_t offset = 0; offset < size; offset += PAGE_BYTES) {
        if (mmap(pages + offset, PAGE_BYTES, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_FIXED, open(argv[0], O_RDONLY),
                 (off_t)offset) == MAP_FAILED)
            return 2;
        pages[offset] = offset ? 'b' : 'a';
    }
    if (mremap(pages, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, target) ==
        target)
        pages = target;
    else if (errno != EFAULT)
        return 3;
    printf("%s %c%.3s%c\n", pages == target ? "moved" : "refused", pages[0],
           pages + 1, pages[PAGE_BYTES]);
    return 0;
}
