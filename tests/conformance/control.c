/*
 * PR_SET_TAGGED_ADDR_CTRL and the CPU's preferred mode. The environment
 * variable EXPECT_PREFERRED names that mode if it is not "async".
 */
#include "harness.h"
#include "mte.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct
{
    long control;
    uint64_t tco;
    char *irg, *addg;
} at_start;

__attribute__((constructor)) static void
sample_before_any_prctl(void)
{
    at_start.control = get_control();
    at_start.tco = get_tco();
    at_start.irg = irg(with_tag(NULL, GOOD), 0);
    asm volatile("addg %0, %1, #0, #1"
                 : "=r"(at_start.addg)
                 : "r"(with_tag(NULL, GOOD)));
}

CASE(a_process_starts_with_everything_off)
{
    CHECK_EQ(at_start.control, 0);
    CHECK_EQ(at_start.tco, 0);
    CHECK_EQ(at_start.irg, 0);
    CHECK_EQ(at_start.addg, 0);
}

CASE(tags_work_without_prctl_but_are_not_checked)
{
    char *p = new_mismatch();
    CHECK_EQ(memory_tag(p), GOOD);
    EXPECT_NO_FAULT(store64(p, load64(p)));
}

CASE(each_call_replaces_the_whole_value)
{
    static const unsigned long values[] = {0x7fffb, 0x1, 0x2,     0x4, 0x8,
                                           0x40000, 0x5, 0x2d2d3, 0};
    for (size_t i = 0; i < COUNT(values); i++) {
        set_control(values[i]);
        CHECK_EQ(get_control(), values[i]);
    }
}

CASE(both_mode_bits_read_back)
{
    set_control(PREFERRED);
    CHECK_EQ(get_control(), PREFERRED);
}

CASE(unknown_bits_are_refused)
{
    static const int bits[] = {19, 20, 31, 32, 63};
    set_control(SYNC);
    for (size_t i = 0; i < COUNT(bits); i++) {
        unsigned long value = 1UL << bits[i] | ASYNC;
        CHECK_ERROR(prctl(PR_SET_TAGGED_ADDR_CTRL, value, 0, 0, 0), EINVAL);
        CHECK_EQ(get_control(), SYNC);
    }
}

CASE(set_refuses_later_arguments)
{
    set_control(SYNC);
    CHECK_ERROR(prctl(PR_SET_TAGGED_ADDR_CTRL, ASYNC, 1, 0, 0), EINVAL);
    CHECK_ERROR(prctl(PR_SET_TAGGED_ADDR_CTRL, ASYNC, 0, 1, 0), EINVAL);
    CHECK_ERROR(prctl(PR_SET_TAGGED_ADDR_CTRL, ASYNC, 0, 0, 1), EINVAL);
    CHECK_EQ(get_control(), SYNC);
}

CASE(get_refuses_arguments)
{
    CHECK_ERROR(prctl(PR_GET_TAGGED_ADDR_CTRL, 1, 0, 0, 0), EINVAL);
    CHECK_ERROR(prctl(PR_GET_TAGGED_ADDR_CTRL, 0, 1, 0, 0), EINVAL);
    CHECK_ERROR(prctl(PR_GET_TAGGED_ADDR_CTRL, 0, 0, 1, 0), EINVAL);
    CHECK_ERROR(prctl(PR_GET_TAGGED_ADDR_CTRL, 0, 0, 0, 1), EINVAL);
}

/* Bit 0 stays clear here: checking does not depend on it. */
CASE(one_mode_bit_selects_that_mode)
{
    char *p = new_mismatch();
    set_control(SYNC);
    EXPECT_SYNC_FAULT(p, load64(p));
    EXPECT_SYNC_FAULT(p, store64(p, 0));
    set_control(ASYNC);
    EXPECT_ASYNC_FAULT(load64(p));
    EXPECT_ASYNC_FAULT(store64(p, 0));
    set_control(NONE);
    EXPECT_NO_FAULT(store64(p, load64(p)));
}

CASE(the_include_mask_does_not_limit_stored_or_checked_tags)
{
    set_control(SYNC | including(1 << 7));
    char *good = new_tagged(GRANULE);
    EXPECT_NO_FAULT(load64(good));
    EXPECT_SYNC_FAULT(good, load64(with_tag(good, BAD)));
}

static const char *
expected_preference(void)
{
    const char *name = getenv("EXPECT_PREFERRED");
    return name ? name : "async";
}

CASE(sysfs_names_the_preferred_mode)
{
    const char *expected = expected_preference();
    size_t length = strlen(expected);
    char text[16];
    int fd = open("/sys/devices/system/cpu/cpu0/mte_tcf_preferred", O_RDONLY);
    CHECK(fd >= 0);
    CHECK_EQ(read(fd, text, sizeof text), length + 1);
    CHECK_EQ(memcmp(text, expected, length), 0);
    CHECK_EQ(text[length], '\n');
    CHECK_EQ(close(fd), 0);
}

CASE(both_mode_bits_select_the_preferred_mode)
{
    bool sync_reads = strcmp(expected_preference(), "async") != 0;
    bool sync_writes = strcmp(expected_preference(), "sync") == 0;
    char *p = new_mismatch();
    set_control(PREFERRED);
    EXPECT_SIGNAL(SIGSEGV, sync_reads ? SEGV_MTESERR : SEGV_MTEAERR,
                  load64(p));
    EXPECT_SIGNAL(SIGSEGV, sync_writes ? SEGV_MTESERR : SEGV_MTEAERR,
                  store64(p, 0));
}
