/* Writes past the end of a block from malloc, and then makes a system call. */

#include <stdlib.h>
#include <unistd.h>

static volatile size_t size = 32;

__attribute__((noinline)) static void
overflow(volatile char *block)
{
    block[size] = 1;
}

int
main(void)
{
    overflow(malloc(size));
    sync();
    return 0;
}
