#include <gtest/gtest.h>

#include <array>

#include "fixtures.hh"
#include "model/arch/tag_arithmetic.hh"

namespace mtesim::model
{
namespace
{

TEST(StepTag, SkipsExcludedTagsAndWraps)
{
    EXPECT_EQ(stepTag(makeTag(14), 2, 0x0001), makeTag(1));
    EXPECT_EQ(stepTag(makeTag(3), 1, 0x0030), makeTag(6));
}

TEST(StepTag, WithNoStepsMovesOnlyOffAnExcludedTag)
{
    EXPECT_EQ(stepTag(makeTag(3), 0, 0), makeTag(3));
    EXPECT_EQ(stepTag(makeTag(3), 0, 0x0018), makeTag(5));
}

TEST(StepTag, GivesZeroWhenEveryTagIsExcluded)
{
    EXPECT_EQ(stepTag(makeTag(3), 5, AllTags), makeTag(0));
    EXPECT_EQ(randomTag(12345, AllTags), makeTag(0));
}

TEST(RandomTag, IsUniformOverTheAllowedTags)
{
    std::array<int, 16> seen{};
    for (unsigned i = 0; i < 30000; ++i)
        ++seen.at(valueOf(randomTag(randomNumber(1, i), 0x7ff3)));
    for (unsigned tag = 0; tag < 16; ++tag) {
        const bool allowed = tag == 2 || tag == 3 || tag == 15;
        EXPECT_NEAR(seen.at(tag), allowed ? 10000 : 0, allowed ? 300 : 0);
    }
}

TEST(AddWithTag, StepsFromTheInputsTagAndCarriesIntoTheTopBits)
{
    const Pointer last(0x0ffffffffffffff0);
    EXPECT_EQ(addWithTag(last, 16, 2, 0).bits(), 0x1100000000000000U);
}

TEST(SubtractPointers, IgnoresTagsAndExtendsBit55)
{
    EXPECT_TRUE(subtractPointers(tagged(64, 1), tagged(64, 2)).zero);
    const auto result = subtractPointers(Pointer(1ULL << 55), Pointer(0));
    EXPECT_EQ(result.value, 0xff80000000000000U);
    EXPECT_TRUE(result.negative && result.carry);
}

TagInstruction
decoded(std::uint32_t word)
{
    return decodeTagInstruction(word).value_or(TagInstruction{TagOp::ReadTco});
}

TEST(Decode, ReadsSignedOffsetsAndIndexing)
{
    const auto st2g = decoded(0xd9bfec41); // st2g x1, [x2, #-32]!
    EXPECT_EQ(st2g.op, TagOp::St2g);
    EXPECT_EQ(st2g.immediate, -32);
    EXPECT_EQ(st2g.indexing, Indexing::Pre);

    const auto stgp = decoded(0x68808861); // stgp x1, x2, [x3], #16
    EXPECT_EQ(stgp.op, TagOp::Stgp);
    EXPECT_EQ(stgp.rm, 2U);
    EXPECT_EQ(stgp.indexing, Indexing::Post);
}

TEST(Decode, LeavesOutTheKernelsBlockInstructions)
{
    for (const std::uint32_t word : {0xd9e00000, 0xd9a00000, 0xd9200000})
        EXPECT_FALSE(decodeTagInstruction(word));
}

TEST(CheckedForm, ExemptsTheStackPointerOnlyWithAPlainOffset)
{
    EXPECT_FALSE(isCheckedForm(0xf94007e0)); // ldr x0, [sp, #8]
    EXPECT_FALSE(isCheckedForm(0xa90107e0)); // stp x0, x1, [sp, #16]
    EXPECT_TRUE(isCheckedForm(0xa9bf07e0));  // stp x0, x1, [sp, #-16]!
    EXPECT_TRUE(isCheckedForm(0xf84107e0));  // ldr x0, [sp], #16
    EXPECT_TRUE(isCheckedForm(0xf8616be0));  // ldr x0, [sp, x1]
    EXPECT_TRUE(isCheckedForm(0xf9400420));  // ldr x0, [x1, #8]
}

TEST(CheckedForm, CoversDcZvaButNotLiteralsOrMaintenance)
{
    EXPECT_TRUE(isCheckedForm(0xd50b7420));
    EXPECT_FALSE(isCheckedForm(0x58000040));
    EXPECT_FALSE(isCheckedForm(0xd50b7e20));
}

} // namespace

} // namespace mtesim::model
