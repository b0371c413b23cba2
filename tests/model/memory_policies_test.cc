#include <gtest/gtest.h>

#include <set>

#include "fixtures.hh"
#include "model/uarch/frame_order.hh"
#include "model/uarch/memory_governor.hh"

namespace mtesim::model
{
namespace
{

using Cause = MemoryGovernor::Cause;

/** What the clock adds to the last of a millisecond of such reads. */
double
settledCost(MemoryGovernor &governor, Cause cause, double start_ns, int gap_ns)
{
    double cost = -1;
    for (int ns = 0; ns < 1000000; ns += gap_ns)
        cost = governor.read(cause, start_ns + ns);
    return cost;
}

TEST(MemoryGovernor, OnlyFrequentDemandsKeepTheClockUp)
{
    MemoryGovernor governor(settings({"dram.slow_clock_ns=900"}));
    EXPECT_EQ(governor.read(Cause::StoreCheck, 5e6), 0);
    EXPECT_EQ(settledCost(governor, Cause::StoreCheck, 6e6, 300), 900);
    EXPECT_EQ(settledCost(governor, Cause::Demand, 7e6, 300), 0);
    EXPECT_EQ(settledCost(governor, Cause::Demand, 8e6, 30000), 900);
}

TEST(FrameOrder, ShufflesTheLowerHalfOfMemoryAndLosesNoFrame)
{
    constexpr Addr Bytes = 64 << 20;
    const FrameOrder order(
        settings({"dram.scatter_pages=true", "dram.size_mib=64"}));
    std::set<Addr> frames;
    unsigned consecutive = 0;
    for (Addr frame = 0; frame < Bytes / 2; frame += PageBytes) {
        frames.insert(order(frame));
        consecutive += order(frame + PageBytes) == order(frame) + PageBytes;
    }
    EXPECT_EQ(frames.size(), Bytes / 2 / PageBytes);
    EXPECT_EQ(*frames.rbegin(), Bytes / 2 - PageBytes);
    EXPECT_NEAR(consecutive, frames.size() * 0.75, 10);
    EXPECT_EQ(order(Bytes / 2), Bytes / 2);
    EXPECT_EQ(FrameOrder(settings())(Bytes / 4), Bytes / 4);
}

} // namespace
} // namespace mtesim::model
