/*
 * With no barrier, a later access sees a new tag and an earlier one does not,
 * whichever of the two has its operands first.
 */
#include "harness.h"
#include "mte.h"

enum
{
    OLD = GOOD,
    NEW = BAD
};

/* The first round runs with cold caches and predictors, the second warm. */
enum
{
    ROUNDS = 2
};

/*
 * A tag store and an access, back to back. The tag store's base is x9 and its
 * source x10. The access's base is x11, and its data or result x12.
 */
typedef uint64_t sequence(char *new, char *access);

#define SEQUENCE(name, code)                                                  \
    static uint64_t name(char *new, char *access)                             \
    {                                                                         \
        uint64_t value = OTHER_PATTERN;                                       \
        asm volatile(                                                         \
            "mov x9, %1\nmov x10, %1\nmov x11, %2\nmov x12, %0\n" code        \
            "\nmov %0, x12"                                                   \
            : "+r"(value)                                                     \
            : "r"(new), "r"(access)                                           \
            : "x9", "x10", "x11", "x12", "x17", "memory");                    \
        return value;                                                         \
    }

struct sequences
{
    sequence *load, *store, *ldg;
    uint64_t data; /* what the tag store leaves of PATTERN */
};

/* The granule starts a line, so the two-granule stores straddle two. */
static char *
new_granule(void)
{
    return map_mte(1) + PAGE / 2;
}

static uint64_t
run(sequence *code, char *granule, unsigned access_tag)
{
    store64(set_tags(granule, GRANULE, OLD), PATTERN);
    return code(with_tag(granule, NEW), with_tag(granule, access_tag));
}

static void
check_later_accesses(const struct sequences *s)
{
    char *p = new_granule();
    char *new = with_tag(p, NEW);
    for (int round = 0; round < ROUNDS; round++) {
        set_mode(SYNC);
        CHECK_EQ(run(s->load, p, NEW), s->data);
        run(s->store, p, NEW);
        CHECK_EQ(load64(new), OTHER_PATTERN);
        CHECK_EQ(tag_of((void *)run(s->ldg, p, OLD)), NEW);
        EXPECT_SYNC_FAULT(p, run(s->load, p, OLD));
        EXPECT_SYNC_FAULT(p, run(s->store, p, OLD));
        CHECK_EQ(load64(new), s->data);

        set_mode(ASYNC);
        EXPECT_NO_FAULT(run(s->load, p, NEW), run(s->store, p, NEW));
        EXPECT_ASYNC_FAULT(run(s->load, p, OLD));
        EXPECT_ASYNC_FAULT(run(s->store, p, OLD));
    }
}

static void
check_earlier_accesses(const struct sequences *s)
{
    char *p = new_granule();
    char *new = with_tag(p, NEW);
    for (int round = 0; round < ROUNDS; round++) {
        set_mode(SYNC);
        CHECK_EQ(run(s->load, p, OLD), PATTERN);
        run(s->store, p, OLD);
        CHECK_EQ(load64(new), s->data == PATTERN ? OTHER_PATTERN : s->data);
        CHECK_EQ(tag_of((void *)run(s->ldg, p, OLD)), OLD);
        EXPECT_SYNC_FAULT(p, run(s->load, p, NEW));
        EXPECT_SYNC_FAULT(p, run(s->store, p, NEW));
        CHECK_EQ(load64(new), s->data);

        set_mode(ASYNC);
        EXPECT_NO_FAULT(run(s->load, p, OLD), run(s->store, p, OLD));
        EXPECT_ASYNC_FAULT(run(s->load, p, NEW));
        EXPECT_ASYNC_FAULT(run(s->store, p, NEW));
    }
}

#define ORDERING(name, check, before, after, data)                            \
    SEQUENCE(name##_load, before "\nldr x12, [x11]\n" after)                  \
    SEQUENCE(name##_store, before "\nstr x12, [x11]\n" after)                 \
    SEQUENCE(name##_ldg, before "\nldg x12, [x11]\n" after)                   \
    CASE(name)                                                                \
    {                                                                         \
        check(&(struct sequences){name##_load, name##_store, name##_ldg,      \
                                  data});                                     \
    }

#define AFTER(name, code, data)                                               \
    ORDERING(after_##name, check_later_accesses, code, "", data)

#define BEFORE(name, delay, code, data)                                       \
    ORDERING(name, check_earlier_accesses, delay, code, data)

#define TAG_STORE(name, code, data)                                           \
    AFTER(name, code, data)                                                   \
    AFTER(name##_with_a_late_address, "delay x9\n" code, data)                \
    BEFORE(late_address_before_##name, "delay x11\n", code, data)

TAG_STORE(stg, "stg x10, [x9]", PATTERN)
TAG_STORE(stzg, "stzg x10, [x9]", 0)
TAG_STORE(st2g, "st2g x10, [x9, -16]", PATTERN)
TAG_STORE(stz2g, "stz2g x10, [x9, -16]", 0)
TAG_STORE(stgp, "stgp xzr, xzr, [x9]", 0)
TAG_STORE(dc_gva, "dc gva, x9", PATTERN)
TAG_STORE(dc_gzva, "dc gzva, x9", 0)

AFTER(stg_with_a_late_tag, "delay x10\nstg x10, [x9]", PATTERN)
AFTER(stg_that_cannot_retire_yet, "delay x17\nstg x10, [x9]", PATTERN)
/* No tag is included, so ADDG gives the earlier STG tag 0. */
AFTER(stg_that_follows_a_late_one,
      "addg x9, x9, #0, #0\ndelay x9\nstg x9, [x9]\nstg x10, [x10]", PATTERN)
AFTER(stg_and_one_to_the_next_granule, "stg x10, [x9]\nstg sp, [x9, 16]",
      PATTERN)
BEFORE(just_before_stg, "", "stg x10, [x9]", PATTERN)
BEFORE(late_data_before_stg, "delay x12\n", "stg x10, [x9]", PATTERN)

/* The load could take its data from the store, but not its verdict. */
SEQUENCE(store_stg_load,
         "delay x17\nldg x10, [x9]\nstr x12, [x10]\nstg x9, [x9]\n"
         "mov x12, #0\nldr x12, [x11]")

CASE(a_load_forwarded_across_an_stg_sees_the_new_tag)
{
    char *p = new_granule();
    set_mode(SYNC);
    for (int round = 0; round < ROUNDS; round++) {
        CHECK_EQ(run(store_stg_load, p, NEW), OTHER_PATTERN);
        EXPECT_SYNC_FAULT(p, run(store_stg_load, p, OLD));
    }
}

SEQUENCE(stg_swp, "delay x9\nstg x10, [x9]\nswp x12, x12, [x11]")

CASE(an_atomic_sees_the_new_tag)
{
    char *p = new_granule();
    set_mode(SYNC);
    for (int round = 0; round < ROUNDS; round++) {
        CHECK_EQ(run(stg_swp, p, NEW), PATTERN);
        EXPECT_SYNC_FAULT(p, run(stg_swp, p, OLD));
    }
}

SEQUENCE(stg_spanning_load, "delay x9\nstg x10, [x9]\nldr x12, [x11, -4]")

CASE(a_spanning_load_sees_the_new_tag_of_its_second_granule)
{
    char *p = new_granule();
    set_mode(SYNC);
    for (int round = 0; round < ROUNDS; round++) {
        set_tags(p - GRANULE, GRANULE, NEW);
        CHECK_EQ(run(stg_spanning_load, p, NEW), PATTERN << 32);
        set_tags(p - GRANULE, GRANULE, OLD);
        EXPECT_SYNC_FAULT(p, run(stg_spanning_load, p, OLD));
    }
}

CASE(many_retags_in_flight)
{
    char *p = new_granule();
    set_mode(SYNC);
    for (unsigned i = 0; i < 8 * TAG_COUNT; i++) {
        char *tagged = set_tags(p, GRANULE, i % TAG_COUNT);
        store64(tagged, load64(tagged) + 1 + memory_tag(p) - i % TAG_COUNT);
    }
    CHECK_EQ(load64(with_tag(p, TAG_COUNT - 1)), 8 * TAG_COUNT);
}
