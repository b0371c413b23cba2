/* The accesses that are not tag checked. */
#include "access_forms.h"
#include "harness.h"
#include "mte.h"

static void
check_unchecked(access_form *access)
{
    char *bad = with_tag(new_tagged(LINE), BAD);
    use_signal_stack();
    set_mode(SYNC);
    EXPECT_NO_FAULT(access(bad));
    set_mode(ASYNC);
    EXPECT_NO_FAULT(access(bad));
}

#define UNCHECKED(name, code)                                                 \
    DEFINE_ACCESS(name, code)                                                 \
    CASE(name)                                                                \
    {                                                                         \
        check_unchecked(name);                                                \
    }

UNCHECKED(ldr_sp, "ldr x12, [sp]")
UNCHECKED(ldr_sp_offset, "ldrb w12, [sp, 17]")
UNCHECKED(ldur_sp, "ldur x12, [sp, 13]")
UNCHECKED(ldtr_sp, "ldtr x12, [sp, 8]")
UNCHECKED(str_sp_offset, "str x12, [sp, 24]")
UNCHECKED(ldp_sp, "ldp x12, x13, [sp, 8]")
UNCHECKED(stp_sp, "stp x12, x13, [sp, 16]")
UNCHECKED(stnp_sp, "stnp x12, x13, [sp, 16]")
UNCHECKED(ldr_q_sp, "ldr q0, [sp, 16]")
UNCHECKED(ldp_q_sp, "ldp q0, q1, [sp, 16]")
UNCHECKED(stp_q_sp, "stp q0, q1, [sp, 16]")
UNCHECKED(ld1_sp, "ld1 {v0.16b-v3.16b}, [sp]")
UNCHECKED(st2_sp, "st2 {v0.2d, v1.2d}, [sp]")
UNCHECKED(ld1_lane_sp, "ld1 {v0.s}[1], [sp]")
UNCHECKED(ldar_sp, "ldar x12, [sp]")
UNCHECKED(stlr_sp, "stlr x12, [sp]")
UNCHECKED(exclusives_sp, "ldxr x12, [sp]\nstxr w13, x12, [sp]")
UNCHECKED(swp_sp, "swp x12, x13, [sp]")
UNCHECKED(ldadd_sp, "ldadd x12, x13, [sp]")
UNCHECKED(cas_sp, "cas x12, x13, [sp]")
UNCHECKED(casp_sp, "casp x12, x13, x14, x15, [sp]")
UNCHECKED(prfm_for_load, "prfm pldl1keep, [x9]")
UNCHECKED(prfm_for_store, "prfm pstl2strm, [x9, x10]")
UNCHECKED(prfum, "prfum pldl1keep, [x9, 1]")
UNCHECKED(failing_stxr, "clrex\nstxr w13, x12, [x9]")
UNCHECKED(everything_under_tco,
          "msr tco, #1\nldr x12, [x9]\nstr x12, [x9]\nswp x12, x13, [x9]\n"
          "msr tco, #0")

static void
check_maintenance(access_form *access)
{
    char *good = new_tagged(LINE);
    fill(good, LINE, PATTERN);
    use_signal_stack();
    set_mode(SYNC);
    EXPECT_NO_FAULT(access(with_tag(good, BAD)));
    CHECK(has_tags(good, LINE, GOOD));
    CHECK(is_filled(good, LINE, PATTERN));
}

/* Cache maintenance also changes no tag and no data. */
#define MAINTENANCE(instruction, operation)                                   \
    DEFINE_ACCESS(operation, #instruction " " #operation ", x9\ndsb ish")     \
    CASE(instruction##_##operation)                                           \
    {                                                                         \
        check_maintenance(operation);                                         \
    }

MAINTENANCE(dc, cvac)
MAINTENANCE(dc, civac)
MAINTENANCE(dc, cvau)
MAINTENANCE(ic, ivau)
MAINTENANCE(dc, cgvac)
MAINTENANCE(dc, cgdvac)
MAINTENANCE(dc, cigvac)
MAINTENANCE(dc, cigdvac)
MAINTENANCE(dc, cgvap)
MAINTENANCE(dc, cgdvap)
MAINTENANCE(dc, cgvadp)
MAINTENANCE(dc, cgdvadp)

CASE(prefetches_of_unmapped_addresses)
{
    char *p = map_mte(1);
    CHECK_EQ(munmap(p, PAGE), 0);
    use_signal_stack();
    EXPECT_NO_FAULT(prfm_for_load(p));
    EXPECT_NO_FAULT(prfm_for_store(with_tag(p, BAD)));
}

CASE(instruction_fetches_and_literal_loads)
{
    static const uint32_t ldr_x0_from_pc_plus_8 = 0x58000040;
    static const uint32_t ret = 0xd65f03c0;
    char *page = map_pages(1, READ_WRITE | PROT_EXEC | PROT_MTE);
    char *code = set_tags(page, GRANULE, GOOD);
    store64(code, (uint64_t)ret << 32 | ldr_x0_from_pc_plus_8);
    store64(code + 8, PATTERN);
    asm volatile("dc cvau, %0\ndsb ish\nic ivau, %0\ndsb ish\nisb"
                 :
                 : "r"(page)
                 : "memory");
    set_mode(SYNC);
    CHECK_EQ(((uint64_t (*)(void))page)(), PATTERN);
}

CASE(pages_without_prot_mte)
{
    char *p = with_tag(map_plain(1), BAD);
    set_mode(SYNC);
    EXPECT_NO_FAULT(store64(p, load64(p) + 1));
    set_mode(ASYNC);
    EXPECT_NO_FAULT(store64(p, load64(p) + 1));
    CHECK_EQ(load64(p), 2);
}

CASE(everything_in_mode_none)
{
    char *p = new_mismatch();
    set_mode(NONE);
    EXPECT_NO_FAULT(store64(p, load64(p) + 1));
    CHECK_EQ(load64(p), 1);
    EXPECT_NO_FAULT(set_mode(ASYNC));
}
