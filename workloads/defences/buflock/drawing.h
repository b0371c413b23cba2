/* The body of an SVG file, such as a drawing program exports: mostly paths. */

#ifndef WORKLOADS_DEFENCES_BUFLOCK_DRAWING_H
#define WORKLOADS_DEFENCES_BUFLOCK_DRAWING_H

#include <stddef.h>
#include <stdint.h>

struct drawing
{
    char *text;
    size_t bytes;
    uint64_t sum; /* of its elements' names, their attributes and its text */
};

/* At least `bytes` long. A path has `segments` on average. */
struct drawing draw(size_t bytes, unsigned segments);

static inline uint64_t
sum_of_bytes(const char *start, size_t length)
{
    uint64_t sum = 0;
    for (size_t at = 0; at < length; at++)
        sum += (uint8_t)start[at];
    return sum;
}

#endif
