/* What EL0 may see and do: feature detection, TCO and undefined encodings. */
#include "harness.h"
#include "mte.h"

#include <sys/auxv.h>

static unsigned
mte_version(void)
{
    uint64_t features;
    asm volatile("mrs %0, id_aa64pfr1_el1" : "=r"(features));
    return features >> 8 & 0xf;
}

CASE(hwcap2_reports_mte)
{
    CHECK(getauxval(AT_HWCAP2) & HWCAP2_MTE);
}

CASE(hwcap2_reports_mte3)
{
    CHECK(getauxval(AT_HWCAP2) & HWCAP2_MTE3);
}

CASE(the_id_register_reports_mte3)
{
    CHECK_EQ(mte_version(), 3);
}

CASE(dczid_allows_block_operations)
{
    uint64_t dczid;
    asm("mrs %0, dczid_el0" : "=r"(dczid));
    CHECK_EQ(dczid >> 4, 0);
    CHECK(block_size() >= GRANULE);
}

static void
write_tco(uint64_t value)
{
    asm volatile("msr tco, %0" : : "r"(value) : "memory");
}

CASE(tco_is_written_by_an_immediate)
{
    set_tco(true);
    CHECK_EQ(get_tco(), TCO_BIT);
    set_tco(false);
    CHECK_EQ(get_tco(), 0);
}

CASE(tco_is_bit_25_of_a_register)
{
    write_tco(TCO_BIT);
    CHECK_EQ(get_tco(), TCO_BIT);
    write_tco(~(uint64_t)TCO_BIT);
    CHECK_EQ(get_tco(), 0);
    write_tco(~0UL);
    CHECK_EQ(get_tco(), TCO_BIT);
}

CASE(tco_leaves_the_flags_alone)
{
    uint64_t flags = 0xa0000000;
    asm volatile("msr nzcv, %0\nmsr tco, #1\nmsr tco, xzr\nmrs %0, nzcv"
                 : "+r"(flags)
                 :
                 : "cc");
    CHECK_EQ(flags, 0xa0000000);
}

/* Four loads, with a window of TCO around the middle two. */
#define TCO_WINDOW(name, open, close)                                         \
    static void name(char *p)                                                 \
    {                                                                         \
        asm volatile("mov x10, %0\ndelay x10\nldr x9, [x10]\n" open "\n"      \
                     "ldr x9, [%0, 8]\n"                                      \
                     "delay x10\nldr x9, [x10, 16]\n" close "\n"              \
                     "ldr x9, [%0, 24]"                                       \
                     :                                                        \
                     : "r"(p), "r"((uint64_t)TCO_BIT)                         \
                     : "x9", "x10", "x17", "memory");                         \
    }

TCO_WINDOW(immediate_window, "msr tco, #1", "msr tco, #0")
TCO_WINDOW(register_window, "msr tco, %1", "msr tco, xzr")

static void
check_only_the_outer_loads_fault(void (*window)(char *))
{
    char *p = with_tag(new_tagged(LINE), BAD);
    set_mode(SYNC);
    for (int round = 0; round < 3; round++) {
        WATCH(window(p));
        CHECK_EQ(faults.count, 2);
        check_fault_address(HERE, p + 24);
    }
}

CASE(an_immediate_tco_write_applies_from_the_next_instruction)
{
    check_only_the_outer_loads_fault(immediate_window);
}

CASE(a_register_tco_write_applies_from_the_next_instruction)
{
    check_only_the_outer_loads_fault(register_window);
}

CASE(tco_survives_system_calls)
{
    char *p = new_mismatch();
    set_tco(true);
    set_mode(SYNC);
    enter_kernel();
    CHECK_EQ(get_tco(), TCO_BIT);
    EXPECT_NO_FAULT(load64(p));
}

CASE(tco_survives_page_faults)
{
    char *untouched = with_tag(map_mte(1), BAD);
    set_mode(SYNC);
    set_tco(true);
    EXPECT_NO_FAULT(store64(untouched, PATTERN));
    CHECK_EQ(get_tco(), TCO_BIT);
}

CASE(tag_loads_and_stores_work_under_tco)
{
    set_tco(true);
    CHECK_EQ(memory_tag(new_tagged(GRANULE)), GOOD);
}

/* `code` gets a valid address in x9, so only its encoding is at fault. */
#define UNDEFINED(name, code)                                                 \
    CASE(name##_raises_sigill)                                                \
    {                                                                         \
        char *p = new_tagged(GRANULE);                                        \
        char *pc;                                                             \
        WATCH(asm volatile(                                                   \
            "mov x9, %1\nadr %0, 1f\n1: " code : "=r"(pc) : "r"(p) : "x9",    \
            "x10", "memory"));                                                \
        CHECK_EQ(faults.count, 1);                                            \
        CHECK_EQ(faults.signo, SIGILL);                                       \
        CHECK_EQ(faults.pc, pc);                                              \
        CHECK_EQ(faults.address, pc);                                         \
        CHECK_EQ(memory_tag(p), GOOD);                                        \
    }

UNDEFINED(ldgm, "ldgm x10, [x9]")
UNDEFINED(stgm, "stgm xzr, [x9]")
UNDEFINED(stzgm, "stzgm xzr, [x9]")
UNDEFINED(reading_gcr_el1, "mrs x10, gcr_el1")
UNDEFINED(reading_rgsr_el1, "mrs x10, rgsr_el1")
UNDEFINED(reading_tfsre0_el1, "mrs x10, tfsre0_el1")
UNDEFINED(reading_tfsr_el1, "mrs x10, tfsr_el1")
UNDEFINED(reading_gmid_el1, "mrs x10, gmid_el1")
UNDEFINED(writing_gcr_el1, "msr gcr_el1, xzr")
UNDEFINED(writing_tfsre0_el1, "msr tfsre0_el1, xzr")
UNDEFINED(dc_igvac, "dc igvac, x9")
UNDEFINED(udf, "udf #0")

CASE(sigill_has_code_illopc)
{
    EXPECT_SIGNAL(SIGILL, ILL_ILLOPC, asm volatile("udf #0" : : : "memory"));
}
