#include <gtest/gtest.h>

#include "fixtures.hh"
#include "quicksim/timing/mem/memory_controller.hh"

namespace mtesim::quick
{
namespace
{

/**
 * In cycles of a nanosecond: 4 a burst, or 6 in one group; 10 to activate, to
 * precharge and to read; tRAS 30, tRRD 5, tFAW 40; refreshed from 900 to 1000.
 */
constexpr DramStandard Simple{"simple", 8,     2,     1024,  4000,   6000,
                              10000,    20000, 25000, 5000,  10000,  10000,
                              30000,    5000,  5000,  40000, 100000, 1000000};

struct DramTest : testing::Test
{
    static Addr at(unsigned bank, unsigned row = 0, unsigned line = 0)
    {
        return row * 8 * 1024 + bank * DramChannel::StripeBytes +
               line * LineBytes;
    }

    Cycles read(const Addrs &addresses)
    {
        for (const Addr address : addresses)
            channel.read(address, watch.start());
        return watch.finish();
    }

    Clock clock{1};
    Stopwatch watch{clock};
    unsigned served = 0;
    model::Counters counters;
    DramChannel channel{{Simple, 7, [this] { ++served; }, counters}, clock};
};

TEST_F(DramTest, AReadActivatesReadsAndReturns)
{
    EXPECT_EQ(read({at(0)}), Cycles{10 + 10 + 7});
}

TEST_F(DramTest, ReadsOfOneRowShareAnActivation)
{
    EXPECT_EQ(read({at(0), at(0, 0, 1), at(0, 0, 2)}), (Cycles{27, 33, 39}));
}

TEST_F(DramTest, AnotherRowOfABankWaitsForItsCycleAndIsOvertaken)
{
    EXPECT_EQ(read({at(0), at(0, 1), at(1)}),
              (Cycles{27, 30 + 10 + 27, 5 + 27}));
}

TEST_F(DramTest, OnlyFourActivationsFitInAWindow)
{
    EXPECT_EQ(read({at(0), at(1), at(2), at(3), at(4)}),
              (Cycles{27, 32, 37, 42, 40 + 27}));
}

TEST_F(DramTest, AReadWaitsOutARefresh)
{
    clock.advanceTo(950);
    EXPECT_EQ(read({at(0)}), Cycles{50 + 27});
}

TEST_F(DramTest, WritesAreHeldBackAndServeReadsOfTheirLines)
{
    for (unsigned row = 0; row < 32; ++row)
        channel.write(at(row % 8, row));
    EXPECT_EQ(read({at(0)}), Cycles{7});
    EXPECT_EQ(served, 0U);
    channel.write(at(0, 99));
    clock.settle();
    EXPECT_GE(served, 16U);
}

TEST_F(DramTest, TwoReadsOfARowCountOneActivationAndTheTimeThatItIsOpen)
{
    read({at(0), at(0, 0, 1)});
    EXPECT_EQ(counters.dram_activates, 1U);
    EXPECT_EQ(counters.dram_read_bursts, 2U);
    EXPECT_EQ(counters.dram_active_ns, 30U);
}

TEST_F(DramTest, ItIsFullWithSixtyFourReads)
{
    for (unsigned row = 0; row < 64; ++row) {
        EXPECT_FALSE(channel.full());
        channel.read(at(0, row), [] {});
    }
    EXPECT_TRUE(channel.full());
}

/** LPDDR5 takes 18 + 28.75 ns for a read, and the bus 3. */
struct ControllerRig
{
    explicit ControllerRig(const std::vector<std::string> &changes)
        : context(machine(changes))
    {
        controller.warming = false;
        context.tags.addFrame(0);
    }

    Cycle fill(Addr line)
    {
        controller.fetch({line}, watch.start());
        return watch.finish()[0];
    }

    Context context;
    Stopwatch watch{context.clock};
    MemoryController controller{context};
};

TEST(ControllerTest, ATaggedFillWaitsForItsTags)
{
    EXPECT_EQ(ControllerRig({}).fill(PageBytes), 50U);
    // The tags of line 256 are in the other channel.
    EXPECT_EQ(ControllerRig({"tagstore.lookup_ns=20"}).fill(256), 70U);
    EXPECT_EQ(ControllerRig({"tagstore.kind=ecc"}).fill(256), 50U);
}

TEST(ControllerTest, APrefetchWhileWarmingLeavesNoQueueOnTheMesh)
{
    for (const bool warming : {true, false}) {
        ControllerRig rig({"mesh.transaction_ns=4"});
        rig.controller.warming = warming;
        rig.context.lines.setLacksData(0, true);
        rig.controller.absentData().fetch(0, [] {});
        EXPECT_EQ(rig.controller.mesh().waitOf(0, model::DataOnly),
                  warming ? 0 : 4);
    }
}

TEST(ControllerTest, TagsAndDataCompeteForABank)
{
    // tRAS + tRP pass before the bank can open the row of tags.
    ControllerRig rig({});
    EXPECT_EQ(rig.fill(0), 50U + 42 + 18);
    EXPECT_EQ(rig.context.counters.late_tag_fills, 1U);
}

} // namespace
} // namespace mtesim::quick
