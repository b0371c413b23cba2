/* The accesses that are tag checked. */
#include "access_forms.h"
#include "harness.h"
#include "mte.h"

static void
check_form(access_form *access, enum access_kind kind, size_t size)
{
    char *good = set_tags(map_mte(1) + LINE, size, GOOD);
    char *bad = with_tag(good, BAD);
    const void *pc;
    use_signal_stack();
    fill(good, size, PATTERN);

    set_mode(SYNC);
    EXPECT_SYNC_FAULT(bad, pc = access(bad));
    CHECK_EQ(faults.pc, pc);
    CHECK(is_filled(good, size, PATTERN));

    set_mode(ASYNC);
    EXPECT_ASYNC_FAULT(access(bad));
    if (kind == WRITE)
        CHECK_EQ(load8(good + size - 1), 0);

    set_mode(SYNC);
    EXPECT_NO_FAULT(access(good));
    set_tco(true);
    EXPECT_NO_FAULT(access(bad));
}

#define CHECKED(name, kind, size, code)                                       \
    DEFINE_ACCESS(name, code)                                                 \
    CASE(name)                                                                \
    {                                                                         \
        check_form(name, kind, size);                                         \
    }

CHECKED_FORMS(CHECKED)

CASE(each_tag_matches_only_itself)
{
    static const unsigned memory_tags[] = {0, 5, 15};
    char *page = map_mte(1);
    set_mode(SYNC);
    for (size_t i = 0; i < COUNT(memory_tags); i++) {
        set_tags(page, GRANULE, memory_tags[i]);
        for (unsigned tag = 0; tag < TAG_COUNT; tag++) {
            WATCH(load64(with_tag(page, tag)));
            CHECK_EQ(faults.count, tag != memory_tags[i]);
        }
    }
}

CASE(the_check_ignores_bits_63_to_60)
{
    char *p = new_tagged(GRANULE);
    set_mode(SYNC);
    EXPECT_NO_FAULT(store64(with_tag(p, 0xf0 | GOOD), PATTERN));
    EXPECT_SYNC_FAULT(p, load64(with_tag(p, GOOD << 4 | BAD)));
}

CASE(the_tag_is_that_of_base_plus_offset)
{
    char *good = new_tagged(GRANULE);
    char *bad = with_tag(good, BAD);
    set_mode(SYNC);
    EXPECT_NO_FAULT(asm volatile("ldr xzr, [%0, %1]" : : "r"(bad),
                                 "r"(good - bad) : "memory"));
    EXPECT_SYNC_FAULT(bad, asm volatile("ldr xzr, [%0, %1]" : : "r"(good),
                                        "r"(bad - good) : "memory"));
}

CASE(an_untouched_page_has_tag_zero)
{
    char *p = with_tag(map_mte(2), BAD);
    set_mode(SYNC);
    EXPECT_SYNC_FAULT(p + PAGE, store64(p + PAGE, PATTERN));
    EXPECT_NO_FAULT(load64(untagged(p)));
}

/* Linux backs a page that was only read by its zero page, which has tags. */
CASE(an_untouched_page_is_checked_on_a_read)
{
    char *p = with_tag(map_mte(1), BAD);
    set_mode(SYNC);
    EXPECT_SYNC_FAULT(p, load64(p));
}

CASE(succeeding_cas)
{
    char *good = new_tagged(GRANULE);
    char *bad = with_tag(good, BAD);
    set_mode(SYNC);
    EXPECT_SYNC_FAULT(bad, asm volatile("cas xzr, %1, [%0]" : : "r"(bad),
                                        "r"(PATTERN) : "memory"));
    CHECK_EQ(load64(good), 0);
}

CASE(succeeding_stxr)
{
    char *good = new_tagged(GRANULE);
    char *bad = with_tag(good, BAD);
    set_mode(SYNC);
    EXPECT_SYNC_FAULT(bad, store_exclusive(good, bad, PATTERN));
    CHECK_EQ(load64(good), 0);
    set_mode(ASYNC);
    EXPECT_ASYNC_FAULT(store_exclusive(good, bad, PATTERN));
    CHECK_EQ(load64(good), PATTERN);
}

/* The address that DC ZVA reports is implementation defined. */
CASE(dc_zva_checks_every_granule_of_its_block)
{
    size_t size = block_size();
    char *p = new_tagged(size);
    set_tags(p + size - GRANULE, GRANULE, BAD);
    set_mode(SYNC);
    EXPECT_SIGNAL(SIGSEGV, SEGV_MTESERR, dc_zva(p));
    EXPECT_SIGNAL(SIGSEGV, SEGV_MTESERR, dc_zva(with_tag(p + size - 1, BAD)));
}

CASE(dc_zva_in_async_mode)
{
    char *p = new_tagged(block_size());
    fill(p, block_size(), PATTERN);
    set_mode(ASYNC);
    EXPECT_ASYNC_FAULT(dc_zva(untagged(p)));
    CHECK(is_filled(p, block_size(), 0));
}

CASE(dc_zva_with_the_right_tag_zeroes_and_keeps_the_tags)
{
    size_t size = block_size();
    char *p = set_tags(map_mte(2) + PAGE, size, GOOD);
    fill(p, size, PATTERN);
    set_mode(SYNC);
    EXPECT_NO_FAULT(dc_zva(p + size - 3));
    CHECK(is_filled(p, size, 0));
    CHECK(has_tags(p, size, GOOD));
}
