/*
 * `wild_code SEED COUNT` executes random instruction words, each followed by
 * one that traps, with every register pointing into a tagged buffer.
 */

#include <signal.h>
#include <ucontext.h>
#include <unistd.h>

#include "guest.h"

enum
{
    BYTES = 1 << 16,
    SLOT_WORDS = 32,
};

static uint32_t *code;
static char *data;
static uint64_t state;
static int remaining;

/* Branches would run away, and the rest would disturb this program itself. */
static bool
unsuitable(uint32_t word)
{
    bool system = word >> 24 == 0xd5;
    bool branch = (word & 0x1c000000) == 0x14000000 && !system;
    return branch || word >> 5 == 0xd51bd040 >> 5 || word >> 8 == 0xd5032f;
}

static void
run_next(int number, siginfo_t *info, void *context)
{
    if (remaining-- == 0)
        _exit(0);
    uint32_t word;
    do {
        state = state * 6364136223846793005U + 1442695040888963407U;
        word = state >> 32;
    } while (unsuitable(word));
    /* If the simulator stops, the last line says at what. */
    char line[9] = {[8] = '\n'};
    for (int i = 0; i < 8; i++)
        line[i] = "0123456789abcdef"[word >> (28 - 4 * i) & 15];
    if (write(1, line, sizeof(line)) < 0)
        _exit(1);

    uint32_t *slot = code + remaining * SLOT_WORDS % (BYTES / 4);
    *slot = word;
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    machine->sp = (uintptr_t)data + BYTES;
    for (int i = 0; i < 31; i++)
        machine->regs[i] = machine->sp + (i % 2 ? 0 : (state >> 8) % 64);
    machine->pc = (uintptr_t)slot;
}

int
main(int argc, char **argv)
{
    if (argc != 3)
        return 1;
    state = atoi(argv[1]);
    remaining = atoi(argv[2]);
    check_tags();
    data = map(2 * BYTES, true);
    code = (uint32_t *)map(BYTES, false);
    mprotect(code, BYTES, PROT_READ | PROT_WRITE | PROT_EXEC);

    stack_t stack = {.ss_sp = map(BYTES, false), .ss_size = BYTES};
    sigaltstack(&stack, NULL);
    struct sigaction action = {.sa_sigaction = run_next,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (int number = SIGILL; number <= SIGSEGV; number++)
        sigaction(number, &action, NULL);
    __builtin_trap();
}
