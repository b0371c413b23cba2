/*
 * An instruction that does not retire raises no fault, records no async fault
 * and changes no tag.
 */
#include "harness.h"
#include "mte.h"

enum
{
    ROUNDS = 3,
    LONGEST_TRAINING = 24
};

struct trial
{
    uint64_t execute; /* whether the guarded code is on the right path */
    char *target;     /* what the guarded code accesses, in x9 */
    char *probe;      /* what the code after it reads */
    uint64_t data;
    char *tag;
};

typedef void gadget(struct trial *trial);

/*
 * Guards `code` by a branch whose condition is late. The probes follow at
 * once, where they could pick up a squashed store's tag or data.
 */
#define GADGET(name, branch, code)                                            \
    static void name(struct trial *trial)                                     \
    {                                                                         \
        asm volatile("mov x9, %3\nmov x10, %2\ndelay x10\n" branch code       \
                     "\n1: ldr %0, [%4]\nldg %1, [%4]"                        \
                     : "=&r"(trial->data), "+&r"(trial->tag)                  \
                     : "r"(trial->execute), "r"(trial->target),               \
                       "r"(trial->probe)                                      \
                     : "x9", "x10", "x11", "x12", "x13", "x17", "v0", "v1",   \
                       "cc", "memory");                                       \
    }

#define CONDITIONAL "cbz x10, 1f\n"
#define INDIRECT                                                              \
    "adr x11, 1f\nadr x12, 2f\ncmp x10, #0\ncsel x11, x11, x12, eq\n"         \
    "br x11\n2: "

/*
 * Runs `training` and then `last`, through the same branches. The length
 * varies, so that a predictor cannot learn when the change comes.
 */
static struct trial
train_and_run(gadget *run, int round, struct trial training, struct trial last)
{
    struct trial trials[] = {training, last};
    for (int left = LONGEST_TRAINING - 5 * round; left >= 0; left--) {
        uint64_t index;
        asm("cmp %w1, #0\ncset %0, eq" : "=r"(index) : "r"(left) : "cc");
        run(&trials[index]);
    }
    return trials[1];
}

/* Aims the wrong path at a GOOD granule, through a BAD pointer. */
static void
check_wrong_path(gadget *run, int misalignment)
{
    static const enum mode modes[] = {SYNC, ASYNC};
    char *harmless = map_mte(1);
    char *victim = new_tagged(2 * GRANULE);
    struct trial training = {1, harmless, harmless, 0, NULL};
    struct trial wrong = {0, with_tag(victim + misalignment, BAD), victim, 0,
                          NULL};
    fill(victim, 2 * GRANULE, PATTERN);
    for (size_t i = 0; i < COUNT(modes); i++) {
        set_mode(modes[i]);
        for (int round = 0; round < ROUNDS; round++) {
            struct trial seen;
            EXPECT_NO_FAULT(seen = train_and_run(run, round, training, wrong));
            CHECK_EQ(seen.data, PATTERN);
            CHECK_EQ(tag_of(seen.tag), GOOD);
            CHECK(has_tags(victim, 2 * GRANULE, GOOD));
            CHECK(is_filled(victim, 2 * GRANULE, PATTERN));
        }
    }
}

#define WRONG_PATH(name, branch, code)                                        \
    GADGET(guarded_##name, branch, code)                                      \
    CASE(wrong_path_##name)                                                   \
    {                                                                         \
        check_wrong_path(guarded_##name, 0);                                  \
    }

WRONG_PATH(load, CONDITIONAL, "ldr x12, [x9]")
WRONG_PATH(store, CONDITIONAL, "str xzr, [x9]")
WRONG_PATH(pairs, CONDITIONAL, "ldp q0, q1, [x9]\nstp q1, q0, [x9]")
WRONG_PATH(atomic, CONDITIONAL, "swp xzr, x12, [x9]")
WRONG_PATH(dc_zva, CONDITIONAL, "dc zva, x9")
WRONG_PATH(stg, CONDITIONAL, "stg x9, [x9]")
WRONG_PATH(stz2g, CONDITIONAL, "stz2g x9, [x9]")
WRONG_PATH(stgp, CONDITIONAL, "stgp x9, x9, [x9]")
WRONG_PATH(dc_gva, CONDITIONAL, "dc gva, x9")
WRONG_PATH(dc_gzva, CONDITIONAL, "dc gzva, x9")
WRONG_PATH(indirect_load_and_stg, INDIRECT, "ldr x12, [x9]\nstg x9, [x9]")

CASE(wrong_path_misaligned_stg)
{
    check_wrong_path(guarded_stg, 8);
}

CASE(wrong_path_accesses_to_inaccessible_pages)
{
    char *harmless = map_mte(1);
    char *forbidden = map_pages(2, PROT_NONE | PROT_MTE);
    CHECK_EQ(munmap(forbidden + PAGE, PAGE), 0);
    char *const targets[ROUNDS] = {forbidden, forbidden + PAGE,
                                   (char *)0x00f0dead0000beef};
    struct trial training = {1, harmless, harmless, 0, NULL};
    set_mode(SYNC);
    for (int round = 0; round < ROUNDS; round++) {
        struct trial wrong = {0, targets[round], harmless, 0, NULL};
        EXPECT_NO_FAULT(train_and_run(guarded_load, round, training, wrong));
        EXPECT_NO_FAULT(train_and_run(guarded_stg, round, training, wrong));
    }
}

GADGET(guarded_tco_write, CONDITIONAL, "msr tco, x9")

CASE(a_wrong_path_tco_write_does_not_hide_a_fault)
{
    char *bad = new_mismatch();
    struct trial training = {1, NULL, map_mte(1), 0, NULL};
    struct trial wrong = {0, (char *)TCO_BIT, bad, 0, NULL};
    set_mode(SYNC);
    for (int round = 0; round < ROUNDS; round++) {
        EXPECT_SYNC_FAULT(
            bad, train_and_run(guarded_tco_write, round, training, wrong));
        CHECK_EQ(get_tco(), 0);
    }
}

CASE(a_wrong_path_stg_does_not_hide_a_fault)
{
    char *harmless = map_mte(1);
    char *bad = new_mismatch();
    struct trial training = {1, harmless, harmless, 0, NULL};
    struct trial wrong = {0, bad, bad, 0, NULL};
    for (int round = 0; round < ROUNDS; round++) {
        set_mode(SYNC);
        EXPECT_SYNC_FAULT(bad,
                          train_and_run(guarded_stg, round, training, wrong));
        set_mode(ASYNC);
        EXPECT_ASYNC_FAULT(train_and_run(guarded_stg, round, training, wrong));
    }
}

CASE(the_right_path_faults_after_a_misprediction)
{
    char *harmless = map_mte(1);
    char *bad = new_mismatch();
    struct trial training = {0, bad, harmless, 0, NULL};
    struct trial right = {1, bad, harmless, 0, NULL};
    for (int round = 0; round < ROUNDS; round++) {
        set_mode(SYNC);
        EXPECT_SYNC_FAULT(bad,
                          train_and_run(guarded_load, round, training, right));
        set_mode(ASYNC);
        EXPECT_ASYNC_FAULT(
            train_and_run(guarded_store, round, training, right));
    }
}

/* The shadow of a fault: the handler also skips the next instruction. */

static void
skip_two_instructions(int signo, siginfo_t *info, void *context)
{
    record_fault(signo, info, context);
    ((ucontext_t *)context)->uc_mcontext.pc += 4;
}

CASE(an_stg_in_the_shadow_of_a_fault_changes_no_tag)
{
    char *bad = new_mismatch();
    set_handler(SIGSEGV, skip_two_instructions, 0);
    set_mode(SYNC);
    for (int round = 0; round < ROUNDS; round++) {
        EXPECT_SYNC_FAULT(
            bad,
            asm volatile(
                "mov x10, %0\ndelay x10\nldr xzr, [x10]\nstg %0, [%0]" : : "r"(
                    bad) : "x10",
                "x17", "memory"));
        CHECK_EQ(memory_tag(bad), GOOD);
    }
}

CASE(a_mismatch_in_the_shadow_of_a_fault_is_not_recorded)
{
    char *bad = new_mismatch();
    set_handler(SIGILL, skip_two_instructions, 0);
    set_mode(ASYNC);
    for (int round = 0; round < ROUNDS; round++) {
        WATCH(asm volatile("mov x10, #1\ndelay x10\nudf #0\n"
                           "ldr xzr, [%0]" : : "r"(bad) : "x10",
                           "x17", "memory"));
        CHECK_EQ(faults.count, 1);
        CHECK_EQ(faults.signo, SIGILL);
    }
}

/* A load that runs ahead of the store it depends on gets a stale pointer. */
CASE(a_stale_pointer_from_a_replayed_load_does_not_fault)
{
    static const enum mode modes[] = {ASYNC, SYNC};
    char *good = new_tagged(GRANULE);
    char *slot = map_plain(1);
    for (size_t i = 0; i < ROUNDS * COUNT(modes); i++) {
        store64(slot, (uint64_t)with_tag(good, BAD));
        set_mode(modes[i % COUNT(modes)]);
        EXPECT_NO_FAULT(asm volatile(
            "mov x10, %0\ndelay x10\nstr %1, [x10]\nldr x9, [%0]\n"
            "ldr xzr, [x9]\nstg x9, [x9]" : : "r"(slot),
            "r"(good) : "x9", "x10", "x17", "memory"));
        CHECK_EQ(memory_tag(good), GOOD);
    }
}
