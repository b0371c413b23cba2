#include <gtest/gtest.h>

#include "model/arch/tag_arithmetic.hh"
#include "quicksim/timing/core/branch_predictor.hh"

namespace mtesim::quick
{
namespace
{

Instruction
branchOf(Branch kind, bool calls = false)
{
    Instruction inst;
    inst.branch = kind;
    inst.calls = calls;
    return inst;
}

/** Of a thousand, after a thousand to learn from. */
template <typename Target>
unsigned
mistakes(Branch kind, Target target)
{
    BranchPredictor predictor;
    unsigned wrong = 0;
    for (unsigned i = 0; i < 2000; ++i)
        wrong +=
            !predictor.predicts(branchOf(kind), 0x100, target(i)) && i >= 1000;
    return wrong;
}

TEST(BranchPredictorTest, ItLearnsAShortLoopsExit)
{
    EXPECT_EQ(mistakes(Branch::Conditional,
                       [](unsigned i) { return i % 10 ? 0x80 : 0x104; }),
              0U);
}

TEST(BranchPredictorTest, ItMissesALongLoopsExitEachTime)
{
    EXPECT_EQ(mistakes(Branch::Conditional,
                       [](unsigned i) { return i % 100 ? 0x80 : 0x104; }),
              10U);
}

TEST(BranchPredictorTest, ItCannotCallACoin)
{
    const auto toss = [](unsigned i) {
        return model::randomNumber(1, i) % 2 ? 0x80 : 0x104;
    };
    EXPECT_NEAR(mistakes(Branch::Conditional, toss), 500, 60);
}

TEST(BranchPredictorTest, ItLearnsACycleOfIndirectTargets)
{
    EXPECT_EQ(mistakes(Branch::Indirect,
                       [](unsigned i) { return 0x1000 + i % 3 * 0x14; }),
              0U);
}

TEST(BranchPredictorTest, AJumpIsUnknownOnlyTheFirstTime)
{
    BranchPredictor predictor;
    EXPECT_FALSE(predictor.predicts(branchOf(Branch::Direct), 0x100, 0x200));
    EXPECT_TRUE(predictor.predicts(branchOf(Branch::Direct), 0x100, 0x200));
}

TEST(BranchPredictorTest, SixteenReturnsAreRemembered)
{
    BranchPredictor predictor;
    for (Addr depth = 1; depth <= 17; ++depth)
        predictor.predicts(branchOf(Branch::Direct, true), depth * 0x100,
                           0x9000);
    for (Addr depth = 17; depth >= 1; --depth)
        EXPECT_EQ(predictor.predicts(branchOf(Branch::Return), 0x9000,
                                     depth * 0x100 + 4),
                  depth > 1);
}

} // namespace
} // namespace mtesim::quick
