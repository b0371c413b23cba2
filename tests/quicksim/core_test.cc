#include <gtest/gtest.h>

#include "core_rig.hh"

namespace mtesim::quick
{
namespace
{

using namespace a64;

double
cost(const Words &words, const std::vector<std::string> &changes = {})
{
    return CoreRig(changes).cyclesEach(words);
}

TEST(CoreTest, TheNarrowestOfRenameIssueAndPipesSetsTheRate)
{
    const Words adds{add(1, 0)};
    EXPECT_EQ(cost(adds), 1.0 / 4);
    EXPECT_EQ(cost(adds, {"core.rename_width=2"}), 1.0 / 2);
    EXPECT_EQ(cost(adds, {"core.issue_width=3"}), 1.0 / 3);
    EXPECT_EQ(cost(adds, {"core.int_pipes=1"}), 1);
}

TEST(CoreTest, AChainRunsAtItsLatency)
{
    EXPECT_EQ(cost({add(0, 0)}), 1);
    EXPECT_EQ(cost({mul(0, 0)}), 3);
    EXPECT_EQ(cost({fadd(0, 0), fmul(0, 0)}), 2 + 3);
    EXPECT_EQ(cost({ldr(0, 0)}), 4);
}

TEST(CoreTest, RenamingLeavesOnlyTrueDependences)
{
    EXPECT_EQ(cost({mul(0, 1), add(0, 0), add(0, 2)}), 1);
}

TEST(CoreTest, ADivideKeepsItsPipeToItself)
{
    EXPECT_EQ(cost({udiv(1, 0)}), 10);
    EXPECT_EQ(cost({udiv(1, 0), mul(2, 0)}), 11);
    EXPECT_EQ(cost({fdiv(1, 0)}), 12 / 2);
}

TEST(CoreTest, LoadsAndStoresShareThePipesThatTakeEither)
{
    const auto each = [](const std::vector<std::string> &pipes) {
        CoreRig rig(pipes);
        return rig.cyclesEach([&] {
            rig.run(ldr(0));
            rig.run(ldr(1));
            rig.run(str(2), CoreRig::Hot + 8);
        });
    };
    EXPECT_EQ(each({}), 1);
    EXPECT_EQ(each({"core.load_pipes=0", "core.store_pipes=0",
                    "core.load_store_pipes=2"}),
              1.5);
}

TEST(CoreTest, ABaseRegisterIsUpdatedWithoutWaitingForTheLoad)
{
    EXPECT_EQ(cost({ldrPostIndex(0, 1)}), 1);
}

TEST(CoreTest, InOrderAnInstructionWaitsForThoseBeforeIt)
{
    const Words pair{mul(0, 1), add(2, 0)};
    EXPECT_EQ(cost(pair), 1);
    EXPECT_EQ(cost(pair, {"core.in_order=true"}), 3);
}

TEST(CoreTest, InOrderAMissStallsOnlyItsUse)
{
    CoreRig rig({"core.in_order=true"});
    EXPECT_EQ(rig.cyclesEach([&] {
        rig.run(ldr(0), rig.far());
        rig.run(ldr(1), rig.far());
        rig.run(add(2, 0, 1));
    }),
              104);
}

TEST(CoreTest, FetchFollowsOneTakenBranchACycle)
{
    CoreRig rig;
    EXPECT_EQ(rig.cyclesEach([&] { rig.branch(cbz(0), 0); }), 1);
    EXPECT_EQ(rig.cyclesEach([&] { rig.branch(cbz(0), InstructionBytes); }),
              1.0 / 4);
}

TEST(CoreTest, AMispredictionRefillsTheFrontEnd)
{
    // To issue, to execute, and then the 6 fixed stages and the front end's.
    for (const unsigned depth : {3, 8}) {
        CoreRig rig({"core.front_end_cycles=" + std::to_string(depth)});
        Addr target = 0x100;
        EXPECT_EQ(rig.cyclesEach([&] { rig.branch(cbz(0), target += 8); }),
                  2 + 6 + depth);
    }
}

TEST(CoreTest, AnIsbRefillsItAfterCommitting)
{
    // To be seen at the head, to execute, 2 to commit, and 9 to refill.
    EXPECT_EQ(cost({Isb}), 1 + 1 + 2 + 9);
}

TEST(CoreTest, AnInstructionMissStopsDispatch)
{
    CoreRig rig;
    static const Instruction Plain;
    EXPECT_EQ(rig.cyclesEach(
                  [&] { rig.processor.time(0, {&Plain, 0, rig.far(), 0}); }),
              100);
}

/** A load from the L3 holds its entries for 1 + 104 + 2 cycles. */
double
independentMisses(const std::vector<std::string> &changes,
                  std::uint32_t filler, unsigned fillers)
{
    CoreRig rig(changes);
    return rig.cyclesEach([&] {
        rig.run(ldr(0), rig.far());
        for (unsigned i = 0; i < fillers; ++i)
            rig.run(filler);
    });
}

TEST(CoreTest, TheReorderBufferBoundsTheMissesInFlight)
{
    EXPECT_EQ(independentMisses({}, Nop, 15), 107.0 / 4);
    EXPECT_EQ(independentMisses({"core.rob_entries=32"}, Nop, 15), 107.0 / 2);
}

TEST(CoreTest, SoDoTheLoadQueueTheRegistersAndTheMissEntries)
{
    EXPECT_EQ(independentMisses({"core.load_queue=4"}, Nop, 0), 107.0 / 4);
    EXPECT_EQ(independentMisses({"core.int_registers=40"}, Nop, 0), 107.0 / 8);
    EXPECT_EQ(independentMisses({"l1d.mshrs=2"}, Nop, 0), 100.0 / 2);
}

TEST(CoreTest, AndTheIssueQueueWhenInstructionsWaitForThem)
{
    // Four rounds' dependants fill it, and each leaves as its data comes.
    EXPECT_NEAR(
        independentMisses({"core.issue_queue=16", "core.rob_entries=256"},
                          add(1, 0), 4),
        105.0 / 4, 0.5);
}

} // namespace
} // namespace mtesim::quick
