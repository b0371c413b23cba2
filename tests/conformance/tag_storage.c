/* The instructions that read and write allocation tags. */
#include "harness.h"
#include "mte.h"

/* The tags of the memory, of the base register and of the source register. */
enum
{
    OLD_TAG = 1,
    BASE_TAG = 6,
    SOURCE_TAG = 9
};

/*
 * A tag store's operands are the base x9, the tag source x10 and the data x12
 * and x13. It returns x9.
 */
typedef char *tag_store(char *base);

#define TAG_STORE(name, code)                                                 \
    static char *name(char *base)                                             \
    {                                                                         \
        asm volatile(                                                         \
            "mov x9, %0\nmov x10, %1\nmov x12, %2\nmov x13, %2\n" code        \
            "\nmov %0, x9"                                                    \
            : "+r"(base)                                                      \
            : "r"(with_tag((void *)7, 0xa0 | SOURCE_TAG)), "r"(OTHER_PATTERN) \
            : "x9", "x10", "x11", "x12", "x13", "memory");                    \
        return base;                                                          \
    }

/* Runs `code` with x9 moved to SP, and moves it back. */
#define ON_SP(code)                                                           \
    "mov x11, sp\nmov sp, x9\n" code "\nmov x9, sp\nmov sp, x11"

struct effect
{
    size_t size;
    unsigned tag;
    uint64_t data;
};

static const struct effect stg_effect = {16, SOURCE_TAG, PATTERN};
static const struct effect stzg_effect = {16, SOURCE_TAG, 0};
static const struct effect st2g_effect = {32, SOURCE_TAG, PATTERN};
static const struct effect stz2g_effect = {32, SOURCE_TAG, 0};
static const struct effect stgp_effect = {16, BASE_TAG, OTHER_PATTERN};

/* Fills a target and a granule on each side with OLD_TAG and PATTERN. */
static void
prepare(char *target, size_t size)
{
    size += 2 * GRANULE;
    fill(set_tags(target - GRANULE, size, OLD_TAG), size, PATTERN);
}

static void
check_contents(char *p, size_t size, unsigned tag, uint64_t data)
{
    CHECK(has_tags(p, size, tag));
    CHECK(is_filled(with_tag(p, tag), size, data));
}

static void
check_effect(char *target, const struct effect *effect)
{
    check_contents(target - GRANULE, GRANULE, OLD_TAG, PATTERN);
    check_contents(target, effect->size, effect->tag, effect->data);
    check_contents(target + effect->size, GRANULE, OLD_TAG, PATTERN);
}

/* Addressing */

struct form
{
    tag_store *store;
    int offset;
    int write_back;
};

/* The base's tag never matches the memory's: tag stores are unchecked. */
static void
check_forms(const struct form *forms, size_t count,
            const struct effect *effect)
{
    char *base = with_tag(map_mte(4) + 2 * PAGE, 0x50 | BASE_TAG);
    use_signal_stack();
    set_mode(SYNC);
    for (const struct form *form = forms; form < forms + count; form++) {
        prepare(base + form->offset, effect->size);
        CHECK_EQ(form->store(base), base + form->write_back);
        check_effect(base + form->offset, effect);
    }
}

#define ADDRESSING(op, sources, min, max)                                     \
    TAG_STORE(op, #op " " sources ", [x9]")                                   \
    TAG_STORE(op##_min, #op " " sources ", [x9, " #min "]")                   \
    TAG_STORE(op##_max, #op " " sources ", [x9, " #max "]")                   \
    TAG_STORE(op##_pre_min, #op " " sources ", [x9, " #min "]!")              \
    TAG_STORE(op##_pre_max, #op " " sources ", [x9, " #max "]!")              \
    TAG_STORE(op##_post_min, #op " " sources ", [x9], " #min)                 \
    TAG_STORE(op##_post_max, #op " " sources ", [x9], " #max)                 \
    TAG_STORE(op##_sp, ON_SP(#op " " sources ", [sp, 48]"))                   \
    TAG_STORE(op##_sp_pre, ON_SP(#op " " sources ", [sp, -32]!"))             \
    TAG_STORE(op##_sp_post, ON_SP(#op " " sources ", [sp], 32"))              \
    CASE(op##_with_an_offset)                                                 \
    {                                                                         \
        const struct form forms[] = {                                         \
            {op, 0, 0}, {op##_min, min, 0}, {op##_max, max, 0}};              \
        check_forms(forms, COUNT(forms), &op##_effect);                       \
    }                                                                         \
    CASE(op##_with_write_back)                                                \
    {                                                                         \
        const struct form forms[] = {{op##_pre_min, min, min},                \
                                     {op##_pre_max, max, max},                \
                                     {op##_post_min, 0, min},                 \
                                     {op##_post_max, 0, max}};                \
        check_forms(forms, COUNT(forms), &op##_effect);                       \
    }                                                                         \
    CASE(op##_based_on_sp)                                                    \
    {                                                                         \
        const struct form forms[] = {{op##_sp, 48, 0},                        \
                                     {op##_sp_pre, -32, -32},                 \
                                     {op##_sp_post, 0, 32}};                  \
        check_forms(forms, COUNT(forms), &op##_effect);                       \
    }

ADDRESSING(stg, "x10", -4096, 4080)
ADDRESSING(stzg, "x10", -4096, 4080)
ADDRESSING(st2g, "x10", -4096, 4080)
ADDRESSING(stz2g, "x10", -4096, 4080)
ADDRESSING(stgp, "x12, x13", -1024, 1008)

TAG_STORE(stg_from_base_pre, "stg x9, [x9, 16]!")
TAG_STORE(stg_from_base_post, "stg x9, [x9], 16")
TAG_STORE(stg_from_sp, ON_SP("stg sp, [x9]"))
TAG_STORE(dc_gva, "dc gva, x9")
TAG_STORE(dc_gzva, "dc gzva, x9")

static const struct effect base_tag_effect = {16, BASE_TAG, PATTERN};

CASE(the_tag_source_may_be_the_base)
{
    const struct form forms[] = {{stg_from_base_pre, 16, 16},
                                 {stg_from_base_post, 0, 16}};
    check_forms(forms, COUNT(forms), &base_tag_effect);
}

CASE(the_tag_source_may_be_sp)
{
    const struct form form = {stg_from_sp, 0, 0};
    check_forms(&form, 1, &base_tag_effect);
}

CASE(stgp_stores_its_registers_in_order)
{
    char *p = with_tag(map_mte(1), GOOD);
    asm volatile("stgp %1, %2, [%0]\nstgp xzr, %1, [%0, 16]"
                 :
                 : "r"(p), "r"(PATTERN), "r"(OTHER_PATTERN)
                 : "memory");
    CHECK_EQ(load64(p), PATTERN);
    CHECK_EQ(load64(p + 8), OTHER_PATTERN);
    CHECK_EQ(load64(p + 16), 0);
    CHECK_EQ(load64(p + 24), PATTERN);
}

CASE(two_granule_stores_straddle_lines_and_pages)
{
    static const int boundaries[] = {LINE, 2 * LINE, PAGE};
    char *memory = map_mte(2);
    for (size_t i = 0; i < COUNT(boundaries); i++) {
        char *target = memory + boundaries[i] - GRANULE;
        prepare(target, 32);
        st2g(target);
        check_effect(target, &st2g_effect);
        prepare(target, 32);
        stz2g(target);
        check_effect(target, &stz2g_effect);
    }
}

CASE(two_granule_stores_tag_only_the_mte_page)
{
    char *memory = map_plain(3);
    protect(memory + PAGE, 1, READ_WRITE | PROT_MTE);
    char *into = memory + PAGE - GRANULE;
    char *out_of = into + PAGE;
    fill(out_of, 32, PATTERN);
    st2g(into);
    stz2g(out_of);
    CHECK_EQ(memory_tag(into), 0);
    CHECK_EQ(memory_tag(into + GRANULE), SOURCE_TAG);
    check_contents(out_of, GRANULE, SOURCE_TAG, 0);
    check_contents(out_of + GRANULE, GRANULE, 0, 0);
}

CASE(two_granule_stores_fault_on_the_second_page)
{
    char *second = map_mte(2) + PAGE;
    protect(second, 1, PROT_READ);
    EXPECT_SIGNAL_AT(SIGSEGV, SEGV_ACCERR, second, st2g(second - GRANULE));
    EXPECT_SIGNAL_AT(SIGSEGV, SEGV_ACCERR, second, stz2g(second - GRANULE));
    CHECK_EQ(memory_tag(second), 0);
}

CASE(every_granule_has_its_own_tag)
{
    char *memory = map_mte(2);
    for (int i = 0; i < 2 * PAGE / GRANULE; i++)
        set_tags(memory + i * GRANULE, GRANULE, i % 17 % TAG_COUNT);
    for (int i = 0; i < 2 * PAGE / GRANULE; i++)
        CHECK_EQ(memory_tag(memory + i * GRANULE), i % 17 % TAG_COUNT);
}

/* Blocks */

static void
check_block_store(tag_store *store, uint64_t data)
{
    const struct effect effect = {block_size(), BASE_TAG, data};
    const size_t offsets[] = {0, 21, effect.size - 1};
    char *block = with_tag(map_mte(2) + PAGE, BASE_TAG);
    set_mode(SYNC);
    for (size_t i = 0; i < COUNT(offsets); i++) {
        prepare(block, effect.size);
        store(block + offsets[i]);
        check_effect(block, &effect);
    }
}

CASE(dc_gva_tags_the_aligned_block)
{
    check_block_store(dc_gva, PATTERN);
}

CASE(dc_gzva_tags_and_zeroes_the_aligned_block)
{
    check_block_store(dc_gzva, 0);
}

/* Faults, and pages without tags */

static tag_store *const aligned_stores[] = {stg, stzg, st2g, stz2g, stgp};
static tag_store *const all_stores[] = {stg,  stzg,   st2g,   stz2g,
                                        stgp, dc_gva, dc_gzva};

static void
check_misaligned_stores(char *page)
{
    for (size_t i = 0; i < COUNT(aligned_stores); i++) {
        EXPECT_SIGNAL_AT(SIGBUS, BUS_ADRALN, page + 1,
                         aligned_stores[i](page + 1));
        EXPECT_SIGNAL_AT(SIGBUS, BUS_ADRALN, page + 8,
                         aligned_stores[i](page + 8));
    }
}

CASE(misaligned_tag_stores_raise_sigbus)
{
    char *page = map_mte(1);
    fill(page, LINE, PATTERN);
    check_misaligned_stores(page);
    set_mode(SYNC);
    check_misaligned_stores(page);
    check_contents(page, LINE, 0, PATTERN);
}

CASE(misaligned_tag_stores_raise_sigbus_on_plain_pages)
{
    check_misaligned_stores(map_plain(1));
}

CASE(misalignment_outranks_permission)
{
    check_misaligned_stores(map_pages(1, PROT_NONE));
}

static void
check_needs_a_writable_page(tag_store *store)
{
    char *plain = with_tag(map_pages(1, PROT_READ), BASE_TAG);
    char *page = with_tag(map_mte(1), BASE_TAG);
    fill(page, LINE, PATTERN);
    protect(page, 1, PROT_READ);
    EXPECT_SIGNAL_AT(SIGSEGV, SEGV_ACCERR, plain, store(plain));
    EXPECT_SIGNAL_AT(SIGSEGV, SEGV_ACCERR, page, store(page));
    check_contents(page, LINE, 0, PATTERN);
    CHECK_EQ(munmap(untagged(page), PAGE), 0);
    EXPECT_SIGNAL_AT(SIGSEGV, SEGV_MAPERR, page, store(page));
}

CASE(tag_stores_need_a_writable_page)
{
    for (size_t i = 0; i < COUNT(aligned_stores); i++)
        check_needs_a_writable_page(aligned_stores[i]);
}

CASE(dc_gva_needs_a_writable_page)
{
    check_needs_a_writable_page(dc_gva);
}

CASE(dc_gzva_needs_a_writable_page)
{
    check_needs_a_writable_page(dc_gzva);
}

CASE(a_faulting_tag_store_does_not_write_back)
{
    char *base = map_pages(2, PROT_READ | PROT_MTE) + PAGE;
    EXPECT_SIGNAL(SIGSEGV, SEGV_ACCERR, CHECK_EQ(stg_pre_min(base), base));
    EXPECT_SIGNAL(SIGSEGV, SEGV_ACCERR, CHECK_EQ(stz2g_post_max(base), base));
    EXPECT_SIGNAL(SIGBUS, BUS_ADRALN,
                  CHECK_EQ(stgp_pre_max(base + 8), base + 8));
}

CASE(tag_stores_fault_in_untouched_pages)
{
    for (size_t i = 0; i < COUNT(all_stores); i++) {
        char *page = with_tag(map_mte(1), SOURCE_TAG);
        all_stores[i](page);
        CHECK_EQ(memory_tag(page), SOURCE_TAG);
    }
}

CASE(plain_pages_drop_the_tag_and_take_the_data)
{
    const struct
    {
        tag_store *store;
        size_t size;
        uint64_t data;
    } stores[] = {{stg, 16, PATTERN},        {stzg, 16, 0},
                  {st2g, 32, PATTERN},       {stz2g, 32, 0},
                  {stgp, 16, OTHER_PATTERN}, {dc_gva, block_size(), PATTERN},
                  {dc_gzva, block_size(), 0}};
    char *page = map_plain(1);
    set_mode(SYNC);
    for (size_t i = 0; i < COUNT(stores); i++) {
        fill(page, stores[i].size + GRANULE, PATTERN);
        stores[i].store(with_tag(page, BASE_TAG));
        check_contents(page, stores[i].size, 0, stores[i].data);
        check_contents(page + stores[i].size, GRANULE, 0, PATTERN);
    }
}

/* LDG */

/* Runs `code` with `base` in x9 and all ones in x10, and yields x10. */
#define LOAD_TAG(code, base)                                                  \
    ({                                                                        \
        char *result_;                                                        \
        asm volatile("mov x9, %1\nmov x10, #-1\n" code "\nmov %0, x10"        \
                     : "=r"(result_)                                          \
                     : "r"(base)                                              \
                     : "x9", "x10", "x11", "memory");                         \
        result_;                                                              \
    })

CASE(ldg_replaces_only_the_tag_of_its_target)
{
    char *p = new_mismatch();
    set_mode(SYNC);
    CHECK_EQ(LOAD_TAG("ldg x10, [x9]", p), 0xf3ffffffffffffff);
    CHECK_EQ(LOAD_TAG("ldg x9, [x9]\nmov x10, x9", p), with_tag(p, GOOD));
}

CASE(ldg_rounds_the_address_down)
{
    char *p = new_tagged(GRANULE);
    for (int i = 0; i < GRANULE; i++)
        CHECK_EQ(memory_tag(p + i), GOOD);
    CHECK_EQ(memory_tag(p + GRANULE), 0);
}

CASE(ldg_with_an_offset)
{
    char *base = map_mte(2) + PAGE;
    set_tags(base - 4096, GRANULE, 4);
    set_tags(base + 4080, GRANULE, 5);
    CHECK_EQ(tag_of(LOAD_TAG("ldg x10, [x9, -4096]", base)), 4);
    CHECK_EQ(tag_of(LOAD_TAG("ldg x10, [x9, 4080]", base)), 5);
    CHECK_EQ(LOAD_TAG("ldg x10, [x9, 16]\nmov x10, x9", base), base);
}

CASE(ldg_reads_sp_but_does_not_write_it)
{
    char *p = new_mismatch();
    CHECK_EQ(tag_of(LOAD_TAG(ON_SP("ldg x10, [sp, -16]"), p + 16)), GOOD);
    CHECK_EQ(LOAD_TAG(ON_SP("ldg xzr, [x9]") "\nmov x10, x9", p), p);
}

CASE(ldg_checks_the_alignment_of_sp)
{
    char *p = new_tagged(GRANULE);
    use_signal_stack();
    EXPECT_SIGNAL(SIGBUS, BUS_ADRALN, LOAD_TAG(ON_SP("ldg x10, [sp]"), p + 8));
}

CASE(ldg_gives_zero_on_plain_and_untouched_pages)
{
    char *plain = with_tag(map_plain(1), BAD);
    char *untouched = with_tag(map_mte(1), BAD);
    CHECK_EQ(LOAD_TAG("ldg x10, [x9]", plain), 0xf0ffffffffffffff);
    CHECK_EQ(LOAD_TAG("ldg x10, [x9]", untouched), 0xf0ffffffffffffff);
}

CASE(ldg_needs_only_read_permission)
{
    char *p = new_tagged(GRANULE);
    protect(p, 1, PROT_READ);
    CHECK_EQ(memory_tag(p), GOOD);
    protect(p, 1, PROT_NONE);
    EXPECT_SIGNAL_AT(SIGSEGV, SEGV_ACCERR, p, memory_tag(p));
    CHECK_EQ(munmap(untagged(p), PAGE), 0);
    EXPECT_SIGNAL_AT(SIGSEGV, SEGV_MAPERR, p, memory_tag(p));
}

CASE(ldg_needs_read_permission_on_plain_pages)
{
    char *p = map_pages(1, PROT_NONE);
    EXPECT_SIGNAL_AT(SIGSEGV, SEGV_ACCERR, p, memory_tag(p));
}
