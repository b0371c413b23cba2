/* `tag_pages TOUCHED TAGGED`, in MiB: write to pages, and tag some of them. */

#include "guest.h"

int
main(int argc, char **argv)
{
    if (argc != 3)
        return 1;
    size_t touched = (size_t)atoi(argv[1]) << 20;
    size_t tagged = (size_t)atoi(argv[2]) << 20;

    char *pages = map(touched, false);
    if (mmap(NULL, 64UL << 30, PROT_NONE | PROT_MTE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
             0) == MAP_FAILED ||
        mprotect(pages, tagged, PROT_READ | PROT_WRITE | PROT_MTE))
        return 1;
    for (size_t at = 0; at < touched; at += 4096) {
        pages[at] = 1;
        __asm__ volatile("stg %0, [%0]" : : "r"(pages + at) : "memory");
    }
    return 0;
}
