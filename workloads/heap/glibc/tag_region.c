/* Stands in for glibc's private routine, where that has no heap tagging. */

#include "arch/tags.h"

void *tag_region(void *start, size_t bytes) __asm__("__libc_mtag_tag_region");

void *
tag_region(void *start, size_t bytes)
{
    return set_tags(start, bytes);
}
