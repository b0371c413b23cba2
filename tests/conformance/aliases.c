/* Top-byte-ignore: addresses that differ only there are one location. */
#include "access_forms.h"
#include "harness.h"
#include "mte.h"

enum
{
    ROUNDS = 3
};

static void
check_every_top_byte(char *p)
{
    store64(p, 0);
    for (unsigned top = 0; top <= 0xff; top += 0x11)
        store64(with_tag(p, top), load64(with_tag(p, top ^ 0x5a)) + 1);
    CHECK_EQ(load64(p), 16);
}

CASE(the_top_byte_is_ignored_in_all_memory_without_prctl)
{
    static uint64_t global;
    uint64_t local;
    check_every_top_byte((char *)&global);
    check_every_top_byte((char *)&local);
    check_every_top_byte(map_plain(1));
    check_every_top_byte(map_mte(1));
}

CASE(a_tagged_address_faults_in_an_untouched_page)
{
    char *p = map_plain(2);
    store64(with_tag(p, 0xff), PATTERN);
    CHECK_EQ(load64(p), PATTERN);
    CHECK_EQ(load64(with_tag(p + PAGE, 0x80)), 0);
}

CASE(bits_55_to_48_are_not_ignored)
{
    char *p = map_plain(1);
    EXPECT_SIGNAL(SIGSEGV, SEGV_MAPERR, load64(p + (1UL << 55)));
    EXPECT_SIGNAL(SIGSEGV, SEGV_MAPERR, store64(p + (1UL << 52), 0));
}

/* `code` gets aliases in x9 and x10 and OTHER_PATTERN in x11, and sets x12. */
typedef uint64_t sequence(char *first, char *second);

#define SEQUENCE(name, code)                                                  \
    static uint64_t name(char *first, char *second)                           \
    {                                                                         \
        uint64_t value;                                                       \
        asm volatile("mov x9, %1\nmov x10, %2\nmov x11, %3\n" code            \
                     "\nmov %0, x12"                                          \
                     : "=r"(value)                                            \
                     : "r"(first), "r"(second), "r"(OTHER_PATTERN)            \
                     : "x9", "x10", "x11", "x12", "x13", "x17", "memory");    \
        return value;                                                         \
    }

/* Runs `code` on a word that holds PATTERN, at each kind of position. */
static void
check_aliases(sequence *code, uint64_t expected)
{
    static const int offsets[] = {0, GRANULE - 4, LINE - 4, PAGE - 4};
    char *plain = map_plain(2);
    char *tagged = map_mte(2);
    set_mode(SYNC);
    for (size_t i = 0; i < ROUNDS * COUNT(offsets); i++) {
        int offset = offsets[i % COUNT(offsets)];
        char *p = plain + offset;
        store64(p, PATTERN);
        CHECK_EQ(code(with_tag(p, GOOD), with_tag(p, BAD)), expected);

        p = set_tags(tagged + (offset & -GRANULE), 2 * GRANULE, GOOD) +
            offset % GRANULE;
        store64(p, PATTERN);
        CHECK_EQ(code(with_tag(p, 0x50 | GOOD), with_tag(p, 0xa0 | GOOD)),
                 expected);
    }
}

#define ALIASES(name, expected, code)                                         \
    SEQUENCE(name, code)                                                      \
    CASE(name)                                                                \
    {                                                                         \
        check_aliases(name, expected);                                        \
    }

ALIASES(load_after_store, OTHER_PATTERN,
        "delay x17\nstr x11, [x9]\nldr x12, [x10]")
ALIASES(load_after_store_with_a_late_address, OTHER_PATTERN,
        "delay x9\nstr x11, [x9]\nldr x12, [x10]")
ALIASES(load_after_store_with_late_data, OTHER_PATTERN,
        "delay x11\nstr x11, [x9]\nldr x12, [x10]")
ALIASES(narrow_load_after_wide_store, OTHER_PATTERN >> 48,
        "delay x17\nstr x11, [x9]\nldrh w12, [x10, 6]")
ALIASES(wide_load_after_narrow_store, PATTERN & 0xffffffff,
        "delay x17\nstr wzr, [x9, 4]\nldr x12, [x10]")
ALIASES(pair_load_after_pair_store, OTHER_PATTERN,
        "delay x9\nstp x11, x11, [x9]\nldp x13, x12, [x10]")
ALIASES(late_load_before_store, PATTERN,
        "delay x9\nldr x12, [x9]\nstr x11, [x10]")
ALIASES(the_younger_of_two_stores_wins, OTHER_PATTERN,
        "delay x9\nstr xzr, [x9]\nstr x11, [x10]\nldr x12, [x9]")

SEQUENCE(store_atomic_load,
         "delay x9\nstr x11, [x9]\nldadd x11, x13, [x10]\nldr x12, [x9]")

CASE(an_atomic_between_a_store_and_a_load)
{
    char *p = map_plain(1);
    for (int round = 0; round < ROUNDS; round++) {
        CHECK_EQ(store_atomic_load(with_tag(p, GOOD), with_tag(p, BAD)),
                 2 * OTHER_PATTERN);
    }
}

SEQUENCE(zva_load, "delay x9\ndc zva, x9\nldr x12, [x10, 8]")

CASE(load_after_dc_zva)
{
    char *p = map_plain(1);
    for (int round = 0; round < ROUNDS; round++) {
        store64(p + 8, PATTERN);
        CHECK_EQ(zva_load(p, with_tag(p, BAD)), 0);
    }
}

CASE(exclusives_pair_up_across_tags)
{
    char *p = map_plain(1);
    store64(p, PATTERN);
    store_exclusive(with_tag(p, GOOD), with_tag(p, 0xf0 | BAD), OTHER_PATTERN);
    CHECK_EQ(load64(p), OTHER_PATTERN);
}

CASE(a_forwarded_load_is_still_checked)
{
    static const int offsets[] = {0, LINE - 4};
    char *memory = new_tagged(2 * LINE);
    for (size_t i = 0; i < ROUNDS * COUNT(offsets); i++) {
        char *good = memory + offsets[i % COUNT(offsets)];
        char *bad = with_tag(good, BAD);
        uint64_t value;
        set_mode(SYNC);
        EXPECT_SYNC_FAULT(bad, load_after_store(good, bad));
        store64(good, 0);
        set_mode(ASYNC);
        EXPECT_ASYNC_FAULT(value = load_after_store(good, bad));
        CHECK_EQ(value, OTHER_PATTERN);
    }
}

CASE(a_mismatching_store_forwards_only_if_it_is_performed)
{
    char *good = new_tagged(GRANULE);
    char *bad = with_tag(good, BAD);
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t value;
        store64(good, PATTERN);
        set_mode(SYNC);
        EXPECT_SYNC_FAULT(bad, value = load_after_store(bad, good));
        CHECK_EQ(value, PATTERN);
        set_mode(ASYNC);
        EXPECT_ASYNC_FAULT(value = load_after_store(bad, good));
        CHECK_EQ(value, OTHER_PATTERN);
    }
}
