/* The register-only instructions: IRG, ADDG, SUBG, GMI, SUBP and SUBPS. */
#include "harness.h"
#include "mte.h"

#define ADDRESS ((char *)0x0000123456789000)

enum
{
    FLAG_N = 8,
    FLAG_Z = 4,
    FLAG_C = 2,
    FLAG_V = 1,
    FLAGS_SHIFT = 28
};

/* Runs `code` with `input` in x9, and yields what it leaves in x10. */
#define EVALUATE(code, input)                                                 \
    ({                                                                        \
        char *result_;                                                        \
        asm volatile("mov x9, %1\n" code "\nmov %0, x10"                      \
                     : "=r"(result_)                                          \
                     : "r"(input)                                             \
                     : "x9", "x10", "x11", "cc");                             \
        result_;                                                              \
    })

/* The same, with `input` in SP as well. */
#define EVALUATE_ON_SP(code, input)                                           \
    EVALUATE("mov x11, sp\nmov sp, x9\n" code "\nmov sp, x11", input)

/* The set of tags that IRG gives in `draws` tries. */
static unsigned
drawn_tags(uint64_t exclude, int draws)
{
    unsigned seen = 0;
    for (int i = 0; i < draws; i++)
        seen |= 1U << tag_of(irg(ADDRESS, exclude));
    return seen;
}

/* The architecture's ChooseNonExcludedTag. */
static unsigned
step(unsigned tag, unsigned steps, unsigned include)
{
    if (include == 0)
        return 0;
    if (steps == 0 && (include >> tag & 1) == 0)
        steps = 1;
    while (steps > 0) {
        tag = (tag + 1) % TAG_COUNT;
        steps -= include >> tag & 1;
    }
    return tag;
}

CASE(irg_changes_only_the_tag)
{
    set_control(including(1 << 9));
    CHECK_EQ(irg((void *)0xa5ffeeddccbbaa99, 0), 0xa9ffeeddccbbaa99);
    CHECK_EQ(irg(NULL, 0), 0x0900000000000000);
}

CASE(irg_reaches_every_included_tag)
{
    set_control(including(ALL_TAGS));
    CHECK_EQ(drawn_tags(0, 512), ALL_TAGS);
}

CASE(irg_obeys_the_include_mask)
{
    set_control(including(0x8421));
    CHECK_EQ(drawn_tags(0, 128), 0x8421);
}

CASE(irg_obeys_the_register_mask)
{
    set_control(including(ALL_TAGS));
    CHECK_EQ(drawn_tags(0xedb7, 128), 0x1248);
}

CASE(irg_combines_both_masks)
{
    set_control(including(0x00ff));
    CHECK_EQ(drawn_tags(0x0f0f, 128), 0x00f0);
}

CASE(irg_ignores_the_register_mask_above_bit_15)
{
    set_control(including(1 << 6));
    CHECK_EQ(drawn_tags(~(uint64_t)ALL_TAGS, 4), 1 << 6);
}

CASE(irg_gives_zero_when_all_tags_are_excluded)
{
    set_control(including(0x00f0));
    CHECK_EQ(irg(with_tag(ADDRESS, 5), 0x00f0), ADDRESS);
    set_control(0);
    CHECK_EQ(irg(with_tag(ADDRESS, 5), 0), ADDRESS);
}

CASE(irg_reads_and_writes_sp)
{
    set_control(including(1 << 7));
    CHECK_EQ(EVALUATE_ON_SP("irg x10, sp", ADDRESS), with_tag(ADDRESS, 7));
    CHECK_EQ(EVALUATE_ON_SP("irg sp, x9\nmov x10, sp", ADDRESS),
             with_tag(ADDRESS, 7));
}

CASE(irg_takes_mask_register_31_as_zero)
{
    set_control(including(1 << 7));
    CHECK_EQ(EVALUATE_ON_SP("irg x10, x9, xzr", 0xfff0UL),
             with_tag((void *)0xfff0, 7));
}

CASE(addg_adds_the_offset_and_steps_the_tag)
{
    set_control(including(ALL_TAGS));
    char *p = with_tag(ADDRESS, 4);
    CHECK_EQ(EVALUATE("addg x10, x9, #0, #0", p), p);
    CHECK_EQ(EVALUATE("addg x10, x9, #16, #1", p), with_tag(p + 16, 5));
    CHECK_EQ(EVALUATE("addg x10, x9, #1008, #15", p), with_tag(p + 1008, 3));
    CHECK_EQ(EVALUATE("addg x10, x9, #32, #2", p + 7), with_tag(p + 39, 6));
}

CASE(subg_subtracts_the_offset_but_steps_upwards)
{
    set_control(including(ALL_TAGS));
    char *p = with_tag(ADDRESS, 4);
    CHECK_EQ(EVALUATE("subg x10, x9, #0, #0", p), p);
    CHECK_EQ(EVALUATE("subg x10, x9, #16, #1", p), with_tag(p - 16, 5));
    CHECK_EQ(EVALUATE("subg x10, x9, #1008, #15", p), with_tag(p - 1008, 3));
}

CASE(addg_and_subg_skip_excluded_tags)
{
    static const unsigned masks[] = {0xfffe, 0x8421, 0x0180, 0x0001, 0};
    for (size_t i = 0; i < COUNT(masks); i++) {
        unsigned mask = masks[i];
        set_control(including(mask));
        for (unsigned tag = 0; tag < TAG_COUNT; tag++) {
            char *p = with_tag(ADDRESS, tag);
            CHECK_EQ(tag_of(EVALUATE("addg x10, x9, #0, #0", p)),
                     step(tag, 0, mask));
            CHECK_EQ(tag_of(EVALUATE("addg x10, x9, #16, #1", p)),
                     step(tag, 1, mask));
            CHECK_EQ(tag_of(EVALUATE("subg x10, x9, #0, #0", p)),
                     step(tag, 0, mask));
            CHECK_EQ(tag_of(EVALUATE("subg x10, x9, #16, #5", p)),
                     step(tag, 5, mask));
        }
    }
}

CASE(addg_and_subg_carry_through_the_tag_field)
{
    set_control(including(ALL_TAGS));
    CHECK_EQ(EVALUATE("addg x10, x9, #16, #0", 0x2ffffffffffffff0),
             0x3f00000000000000);
    CHECK_EQ(EVALUATE("subg x10, x9, #16, #0", 0x2000000000000000),
             0x10fffffffffffff0);
}

CASE(addg_and_subg_step_from_the_input_tag)
{
    set_control(including(ALL_TAGS));
    CHECK_EQ(EVALUATE("addg x10, x9, #16, #1", 0x04fffffffffffff0),
             0x0500000000000000);
    CHECK_EQ(EVALUATE("subg x10, x9, #16, #1", 0x0400000000000000),
             0x05fffffffffffff0);
}

CASE(addg_and_subg_read_and_write_sp)
{
    set_control(including(ALL_TAGS));
    CHECK_EQ(EVALUATE_ON_SP("addg sp, sp, #32, #2\nmov x10, sp", ADDRESS),
             with_tag(ADDRESS + 32, 2));
    CHECK_EQ(EVALUATE_ON_SP("subg sp, sp, #32, #2\nmov x10, sp", ADDRESS),
             with_tag(ADDRESS - 32, 2));
}

CASE(gmi_adds_the_tag_to_a_64_bit_mask)
{
    for (unsigned tag = 0; tag < TAG_COUNT; tag++) {
        char *p = with_tag(ADDRESS, 0xa0 | tag);
        uint64_t mask;
        asm("gmi %0, %1, %2" : "=r"(mask) : "r"(p), "r"(PATTERN));
        CHECK_EQ(mask, PATTERN | 1UL << tag);
        CHECK_EQ(EVALUATE("gmi x10, x9, xzr", p), 1UL << tag);
    }
}

CASE(gmi_reads_sp_but_does_not_write_it)
{
    char *p = with_tag(ADDRESS, 11);
    CHECK_EQ(EVALUATE_ON_SP("gmi x10, sp, xzr", p), 1 << 11);
    CHECK_EQ(EVALUATE_ON_SP("gmi xzr, x9, xzr\nmov x10, sp", p), p);
}

static const struct
{
    uint64_t left, right, difference;
    unsigned flags;
} subtractions[] = {
    {0x0300000000001040, 0xfc00000000001000, 0x40, FLAG_C},
    {0xf300000000001000, 0x0c00000000001040, -0x40UL, FLAG_N},
    {0x1100000000001000, 0xee00000000001000, 0, FLAG_Z | FLAG_C},
    {0x0080000000000000, 0, 0xff80000000000000, FLAG_N | FLAG_C},
    {0, 0x00ffffffffffffff, 1, 0},
    {0x007fffffffffffff, 0x0080000000000000, 0x00ffffffffffffff, 0},
    {0x0080000000000000, 0x007fffffffffffff, 0xff00000000000001,
     FLAG_N | FLAG_C},
};

/* Runs a subtraction from flags that none produces, and yields the flags. */
#define SUBTRACT(code, row, difference)                                       \
    ({                                                                        \
        uint64_t flags_ = (uint64_t)FLAG_V << FLAGS_SHIFT;                    \
        asm volatile("msr nzcv, %1\n" code "\nmrs %1, nzcv"                   \
                     : "+r"(difference), "+&r"(flags_)                        \
                     : "r"((row).left), "r"((row).right)                      \
                     : "cc");                                                 \
        flags_ >> FLAGS_SHIFT;                                                \
    })

CASE(subp_subtracts_56_bit_addresses_and_keeps_the_flags)
{
    for (size_t i = 0; i < COUNT(subtractions); i++) {
        uint64_t result = 0;
        CHECK_EQ(SUBTRACT("subp %0, %2, %3", subtractions[i], result), FLAG_V);
        CHECK_EQ(result, subtractions[i].difference);
    }
}

CASE(subps_sets_the_flags)
{
    for (size_t i = 0; i < COUNT(subtractions); i++) {
        uint64_t result = 0;
        CHECK_EQ(SUBTRACT("subps %0, %2, %3", subtractions[i], result),
                 subtractions[i].flags);
        CHECK_EQ(result, subtractions[i].difference);
    }
}

CASE(cmpp_sets_the_flags)
{
    for (size_t i = 0; i < COUNT(subtractions); i++) {
        uint64_t unused = 0;
        CHECK_EQ(SUBTRACT("cmpp %2, %3", subtractions[i], unused),
                 subtractions[i].flags);
    }
}

CASE(subp_and_subps_read_sp_but_do_not_write_it)
{
    char *p = with_tag(ADDRESS, 6);
    CHECK_EQ(EVALUATE_ON_SP("add x9, x9, #48\nsubp x10, x9, sp", p), 48);
    CHECK_EQ(EVALUATE_ON_SP("add x9, x9, #48\nsubp x10, sp, x9", p), -48);
    CHECK_EQ(EVALUATE_ON_SP("subps x10, sp, sp", p), 0);
    CHECK_EQ(EVALUATE_ON_SP("subp xzr, x9, x9\nmov x10, sp", p), p);
    CHECK_EQ(EVALUATE_ON_SP("cmpp x9, x9\nmov x10, sp", p), p);
}
