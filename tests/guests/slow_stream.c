/*
 * A stream of misses that is too slow for a window to train a prefetcher on.
 * Another instruction, with no steady stride, makes each line's last use.
 */

#include "guest.h"

enum
{
    PAGE = 4096,
    RECORDS = 50000,
    RECORD_BYTES = 192,
    LAG = 8,
};

int
main(void)
{
    volatile char *records = map((size_t)RECORDS * RECORD_BYTES, false);
    for (int i = 0; i < RECORDS * RECORD_BYTES; i += PAGE)
        records[i] = 0;
    uint64_t state = 0;
    for (size_t i = LAG; i < RECORDS; i++) {
        state += records[i * RECORD_BYTES];
        records[(i - 1 - (state >> 62)) * RECORD_BYTES] = 1;
        for (int n = 0; n < 100; n++)
            state = state * 3 + n;
    }
    return state == 1;
}
