/* Asymmetric mode. The CPU's preferred mode must be "asymm". */
#include "access_forms.h"
#include "harness.h"
#include "mte.h"

#include <unistd.h>

static void
check_form(access_form *access, enum access_kind kind, size_t size)
{
    char *good = new_tagged(size);
    char *bad = with_tag(good, BAD);
    use_signal_stack();
    fill(good, size, PATTERN);
    set_mode(PREFERRED);
    if (kind == WRITE) {
        EXPECT_ASYNC_FAULT(access(bad));
        CHECK_EQ(load8(good + size - 1), 0);
    } else {
        EXPECT_SYNC_FAULT(bad, access(bad));
        CHECK(is_filled(good, size, PATTERN));
    }
    EXPECT_NO_FAULT(access(good));
}

#define ASYMMETRIC(name, kind, size, code)                                    \
    DEFINE_ACCESS(name, code)                                                 \
    CASE(name)                                                                \
    {                                                                         \
        check_form(name, kind, size);                                         \
    }

CHECKED_FORMS(ASYMMETRIC)

CASE(stxr_is_a_write)
{
    char *good = new_tagged(GRANULE);
    set_mode(PREFERRED);
    EXPECT_ASYNC_FAULT(store_exclusive(good, with_tag(good, BAD), PATTERN));
    CHECK_EQ(load64(good), PATTERN);
}

CASE(dc_zva_is_a_write)
{
    char *good = new_tagged(block_size());
    fill(good, block_size(), PATTERN);
    set_mode(PREFERRED);
    EXPECT_ASYNC_FAULT(dc_zva(with_tag(good, BAD)));
    CHECK(is_filled(good, block_size(), 0));
}

CASE(tco_suppresses_both_kinds_of_fault)
{
    char *p = new_mismatch();
    set_mode(PREFERRED);
    set_tco(true);
    EXPECT_NO_FAULT(store64(p, load64(p) + 1));
    CHECK_EQ(load64(p), 1);
}

CASE(the_kernel_s_reads_are_checked)
{
    char *p = new_mismatch();
    int fds[2];
    CHECK_EQ(pipe2(fds, 0), 0);
    set_mode(PREFERRED);
    CHECK_ERROR(write(fds[1], p, GRANULE), EFAULT);
    CHECK_EQ(write(fds[1], with_tag(p, GOOD), GRANULE), GRANULE);
}
