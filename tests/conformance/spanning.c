/* Accesses that span granules, lines and pages, and which fault wins. */
#include "harness.h"
#include "mte.h"

typedef void access_form(char *p);

#define ACCESS(name, code)                                                    \
    static void name(char *p)                                                 \
    {                                                                         \
        asm volatile(code "\n"                                                \
                     :                                                        \
                     : "r"(p)                                                 \
                     : "x12", "x13", "v0", "v1", "v2", "v3", "memory");       \
    }

/* Tries a mismatch in each granule in turn. Their neighbours never match. */
static void
check_each_granule(access_form *access, char *start, size_t size)
{
    char *first = start - (uintptr_t)start % GRANULE;
    char *p = with_tag(start, GOOD);
    set_tags(first, start + size - first, GOOD);
    EXPECT_NO_FAULT(access(p));
    for (char *granule = first; granule < start + size; granule += GRANULE) {
        set_tags(granule, GRANULE, BAD);
        EXPECT_SYNC_FAULT(granule == first ? start : granule, access(p));
        set_tags(granule, GRANULE, GOOD);
    }
    set_tags(first, start + size - first, 0);
}

/* Puts one byte, all but one byte, and all bytes before the boundary. */
static void
check_spanning(access_form *access, size_t size)
{
    static const int boundaries[] = {2 * LINE + GRANULE, 4 * LINE, PAGE};
    char *memory = map_mte(2);
    set_mode(SYNC);
    for (size_t i = 0; i < COUNT(boundaries); i++) {
        char *boundary = memory + boundaries[i];
        check_each_granule(access, boundary - 1, size);
        check_each_granule(access, boundary - size + 1, size);
        check_each_granule(access, boundary - size, size);
    }
}

#define SPANNING(name, size, code)                                            \
    ACCESS(name, code)                                                        \
    CASE(name##_checks_exactly_its_granules)                                  \
    {                                                                         \
        check_spanning(name, size);                                           \
    }

SPANNING(ldrh, 2, "ldrh w12, [%0]")
SPANNING(ldr, 8, "ldr x12, [%0]")
SPANNING(str, 8, "str xzr, [%0]")
SPANNING(ldp, 16, "ldp x12, x13, [%0]")
SPANNING(stp, 16, "stp xzr, xzr, [%0]")
SPANNING(ldr_q, 16, "ldr q0, [%0]")
SPANNING(str_q, 16, "str q0, [%0]")
SPANNING(ldp_q, 32, "ldp q0, q1, [%0]")
SPANNING(stp_q, 32, "stp q0, q1, [%0]")
SPANNING(ld1, 64, "ld1 {v0.16b-v3.16b}, [%0]")
SPANNING(st1, 64, "st1 {v0.16b-v3.16b}, [%0]")
SPANNING(ld4, 64, "ld4 {v0.4s-v3.4s}, [%0]")

CASE(the_first_of_several_mismatches_is_reported)
{
    char *p = set_tags(map_mte(1) + LINE - GRANULE, GRANULE, GOOD);
    set_mode(SYNC);
    EXPECT_SYNC_FAULT(p + GRANULE, ldp_q(p + 8));
    EXPECT_SYNC_FAULT(p + 8, ldp_q(with_tag(p + 8, BAD)));
}

CASE(a_later_granule_faults_in_async_mode)
{
    static const int boundaries[] = {GRANULE, LINE, PAGE};
    for (size_t i = 0; i < COUNT(boundaries); i++) {
        char *boundary = map_mte(2) + boundaries[i];
        char *p = set_tags(boundary - GRANULE, GRANULE, GOOD) + GRANULE - 7;
        uint64_t value;
        set_mode(ASYNC);
        EXPECT_ASYNC_FAULT(store64(p, PATTERN));
        EXPECT_ASYNC_FAULT(value = load64(p));
        CHECK_EQ(value, PATTERN);
    }
}

CASE(a_faulting_pair_does_not_write_back)
{
    char *start = set_tags(map_mte(1) + LINE - GRANULE, GRANULE, GOOD);
    char *p = start;
    set_mode(SYNC);
    EXPECT_SYNC_FAULT(start + GRANULE,
                      asm volatile("ldp q0, q1, [%0], 32" : "+r"(p) : : "v0",
                                   "v1", "memory"));
    CHECK_EQ(p, start);
    EXPECT_SYNC_FAULT(
        start + GRANULE,
        asm volatile("stp q0, q1, [%0], 32" : "+r"(p) : : "memory"));
    CHECK_EQ(p, start);
}

CASE(from_an_mte_page_into_a_plain_one)
{
    char *boundary = map_plain(2) + PAGE;
    protect(boundary - PAGE, 1, READ_WRITE | PROT_MTE);
    char *p = set_tags(boundary - GRANULE, GRANULE, GOOD) + 12;
    set_mode(SYNC);
    EXPECT_NO_FAULT(store64(p, PATTERN));
    CHECK_EQ(load64(p), PATTERN);
    EXPECT_SYNC_FAULT(p, load64(with_tag(p, BAD)));
    EXPECT_SYNC_FAULT(p, store64(with_tag(p, BAD), 0));
}

CASE(from_a_plain_page_into_an_mte_one)
{
    char *boundary = map_plain(2) + PAGE;
    protect(boundary, 1, READ_WRITE | PROT_MTE);
    char *p = set_tags(boundary, GRANULE, GOOD) - 4;
    set_mode(SYNC);
    EXPECT_NO_FAULT(store64(p, PATTERN));
    CHECK_EQ(load64(p), PATTERN);
    EXPECT_SYNC_FAULT(boundary, load64(with_tag(p, BAD)));
    EXPECT_SYNC_FAULT(boundary, store64(with_tag(p, BAD), 0));
}

CASE(into_an_inaccessible_page)
{
    char *boundary = map_mte(2) + PAGE;
    char *p = set_tags(boundary - GRANULE, GRANULE, GOOD) + 12;
    protect(boundary, 1, PROT_NONE);
    set_mode(SYNC);
    EXPECT_SIGNAL_AT(SIGSEGV, SEGV_ACCERR, boundary, load64(p));
    EXPECT_SIGNAL_AT(SIGSEGV, SEGV_ACCERR, boundary, store64(p, 0));
}

CASE(a_permission_fault_outranks_a_tag_fault)
{
    char *p = new_mismatch();
    set_mode(SYNC);
    protect(p, 1, PROT_READ);
    EXPECT_SIGNAL_AT(SIGSEGV, SEGV_ACCERR, p, store64(p, 0));
    EXPECT_SYNC_FAULT(p, load64(p));
    protect(p, 1, PROT_NONE);
    EXPECT_SIGNAL_AT(SIGSEGV, SEGV_ACCERR, p, load64(p));
}

CASE(a_refused_access_records_no_async_fault)
{
    char *p = new_mismatch();
    set_mode(ASYNC);
    protect(p, 1, PROT_READ);
    EXPECT_SIGNAL_AT(SIGSEGV, SEGV_ACCERR, p, store64(p, 0));
}

CASE(a_translation_fault_outranks_a_tag_fault)
{
    char *p = new_mismatch();
    set_mode(SYNC);
    CHECK_EQ(munmap(untagged(p), PAGE), 0);
    EXPECT_SIGNAL_AT(SIGSEGV, SEGV_MAPERR, p, load64(p));
}

ACCESS(ldxr, "ldxr x12, [%0]")
ACCESS(ldadd, "ldadd x12, x13, [%0]")

/* Across granules, so that these are misaligned even with FEAT_LSE2. */
CASE(an_alignment_fault_outranks_a_tag_fault)
{
    char *p = new_mismatch() + 12;
    set_mode(SYNC);
    EXPECT_SIGNAL_AT(SIGBUS, BUS_ADRALN, p, ldxr(p));
    EXPECT_SIGNAL_AT(SIGBUS, BUS_ADRALN, p, ldadd(p));
}
