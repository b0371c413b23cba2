/*
 * A program with phases, for sampling: phases ROUNDS [WORD...]
 *
 * A round has about 250,000 instructions. Five rounds of arithmetic, five of
 * stores to the heap and five of unpredictable branches take turns.
 *
 * - io: each round reads its input, maps "input" and appends to "log".
 * - stdin: each round reads its input.
 * - regions: the rounds are one region, and one more round is a second.
 * - thread: a second thread does the same rounds, in step through a pipe.
 * - fault: the program ends with a use after free.
 */

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "guest.h"

enum
{
    PAGE = 4096,
    WORDS = 1 << 15,
    ROUNDS_PER_PHASE = 5,
};

static int rounds, ends[2];
static char **words;

static bool
wants(const char *word)
{
    for (char **given = words; *given; given++) {
        if (!strcmp(*given, word))
            return true;
    }
    return false;
}

static uint64_t
next(uint64_t state)
{
    return state * 6364136223846793005 + 1442695040888963407;
}

static uint64_t
one_round(int round, volatile uint64_t *heap, uint64_t state)
{
    switch (round / ROUNDS_PER_PHASE % 3) {
    case 0:
        for (int i = 0; i < 50000; i++)
            state = next(state) ^ i;
        break;
    case 1:
        for (int i = 0; i < 40000; i++)
            heap[i % WORDS] = state + i;
        break;
    default:
        for (int i = 0; i < 30000; i++) {
            state = next(state);
            if (heap[state >> 49] >> 1 & 1)
                heap[0] = state;
        }
    }
    return state;
}

static uint64_t
from_input(void)
{
    uint64_t bytes = 0;
    if (read(STDIN_FILENO, &bytes, sizeof bytes) < 0)
        abort();
    return bytes;
}

static uint64_t
from_files(void)
{
    int input = open("input", O_RDONLY);
    char *mapped = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, input, 0);
    int log = open("log", O_WRONLY | O_CREAT | O_APPEND, 0600);
    // A window that got the wrong bytes would end here, with nothing timed.
    if (mapped == MAP_FAILED || mapped[0] != 'i' || write(log, "x", 1) != 1)
        abort();
    uint64_t byte = mapped[1];
    munmap(mapped, PAGE);
    close(input);
    close(log);
    return byte;
}

static void *
second_thread(void *unused)
{
    uint64_t *heap = calloc(WORDS, sizeof *heap), state = 0;
    for (int round = 0; round < rounds; round++) {
        if (read(ends[0], &state, sizeof state) != sizeof state)
            abort();
        one_round(round, heap, state);
    }
    return unused;
}

/* The markers are generated, so that the program has none unless it asks. */
static void
mark(bool begins)
{
    static uint32_t *code;
    if (!code) {
        code = (uint32_t *)map(PAGE, false);
        static volatile uint32_t nop = 0xd503201f, ret = 0xd65f03c0;
        for (int i = 0; i < 2; i++) {
            code[2 * i] = nop | (0x79 - i) << 5;
            code[2 * i + 1] = ret;
        }
        mprotect(code, PAGE, PROT_READ | PROT_EXEC);
        __builtin___clear_cache((char *)code, (char *)(code + 4));
    }
    ((void (*)(void))(code + 2 * begins))();
}

int
main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    rounds = atoi(argv[1]);
    words = argv + 2;
    uint64_t *volatile heap = calloc(WORDS, sizeof *heap);
    uint64_t state = 1;
    pthread_t thread = 0;
    if (wants("thread") &&
        (pipe(ends) || pthread_create(&thread, NULL, second_thread, NULL)))
        abort();

    if (wants("regions"))
        mark(true);
    for (int round = 0; round < rounds; round++) {
        if (wants("io") || wants("stdin"))
            state += from_input();
        if (wants("io"))
            state += from_files();
        if (thread && write(ends[1], &state, sizeof state) != sizeof state)
            abort();
        state = one_round(round, heap, state);
        dprintf(STDOUT_FILENO, "round %d: %lx\n", round, state);
    }
    if (thread)
        pthread_join(thread, NULL);
    if (wants("regions")) {
        mark(true);
        one_round(0, heap, state);
        mark(false);
    }
    if (wants("fault")) {
        char *volatile small = malloc(16);
        free(small);
        return small[0];
    }
    return 0;
}
