#include "runtime/random.h"
#include "server.h"

#define DISTINCT_VALUES 4093

static char letters[DISTINCT_VALUES + MAX_VALUE_BYTES];

__attribute__((constructor)) static void
choose_letters(void)
{
    uint64_t state = 1;
    for (size_t i = 0; i < sizeof letters; i++)
        letters[i] = (char)('a' + random_below(&state, 26));
}

const char *
value_of(uint32_t key)
{
    return letters + key % DISTINCT_VALUES;
}
