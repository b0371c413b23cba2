#include <gtest/gtest.h>

#include <set>

#include "fixtures.hh"
#include "model/uarch/frame_order.hh"
#include "model/uarch/memory_governor.hh"
#include "model/uarch/record_footprint.hh"

namespace mtesim::model
{
namespace
{

using Cause = MemoryGovernor::Cause;

/** What a read of 100 ns takes, after many such reads at one an ns. */
double
settledNs(const std::vector<std::string> &keys, Cause cause, unsigned gap)
{
    MemoryGovernor governor(settings(keys));
    MemoryGovernor::Slowing last;
    for (std::uint64_t at = 0; at < 1000000; at += gap)
        last = governor.read(cause, static_cast<double>(at), at);
    return 100 + last.extraNs(100);
}

constexpr const char *Votes = "governor.votes=1000:1000,2000:2000,3000:4000";

TEST(MemoryGovernor, ACoreThatOftenMissesGetsTheVoteForItsClock)
{
    EXPECT_EQ(settledNs({}, Cause::Demand, 200), 100);
    EXPECT_EQ(settledNs({Votes}, Cause::Demand, 200), 200);
    EXPECT_EQ(settledNs({Votes, "core.ghz=0.5"}, Cause::Demand, 200), 400);
    EXPECT_EQ(settledNs({Votes, "core.ghz=2.001"}, Cause::Demand, 200), 100);
    EXPECT_EQ(settledNs({Votes, "core.ghz=9"}, Cause::Demand, 200), 100);
    EXPECT_EQ(
        settledNs({Votes, "governor.unclocked_ns=40"}, Cause::Demand, 200),
        160);
}

TEST(MemoryGovernor, TheClockFallsAsMissesBecomeRare)
{
    EXPECT_NEAR(settledNs({Votes}, Cause::Demand, 8000), 400, 10);
    EXPECT_EQ(settledNs({Votes}, Cause::Demand, 100000), 1000);
    EXPECT_EQ(settledNs({Votes}, Cause::Prefetch, 100000), 200);
}

TEST(MemoryGovernor, ChecksVoteOnlyWhereTheyAreCounted)
{
    EXPECT_EQ(settledNs({Votes}, Cause::StoreCheck, 200), 1000);
    EXPECT_EQ(settledNs({Votes, "governor.counts_checks=true"},
                        Cause::StoreCheck, 200),
              200);
}

TEST(MemoryGovernor, TrafficRaisesTheClockWithoutAVote)
{
    EXPECT_NEAR(settledNs({Votes}, Cause::StoreCheck, 16), 400, 2);
    EXPECT_EQ(settledNs({Votes}, Cause::StoreCheck, 2), 100);
}

TEST(MemoryGovernor, AFixedDelayNeedsNoVotes)
{
    const std::vector<std::string> keys{"dram.slow_clock_ns=900"};
    EXPECT_EQ(settledNs(keys, Cause::StoreCheck, 300), 1000);
    EXPECT_EQ(settledNs(keys, Cause::Demand, 300), 100);
    EXPECT_EQ(settledNs(keys, Cause::Demand, 30000), 1000);
}

std::vector<std::int64_t>
offsetsOf(const RecordFootprint &records)
{
    std::set<std::int64_t> found;
    records.forEachPart([&](std::int64_t first, std::int64_t last) {
        found.insert({first, last});
    });
    return {found.begin(), found.end()};
}

TEST(RecordFootprint, KeepsThePartsInUseAndForgetsThemWithTheStride)
{
    RecordFootprint records;
    const auto follows = [&](Addr pc, Addr at, std::int64_t stride,
                             unsigned run) {
        return records.follow({pc, Pointer(at), stride, 0, 0, run});
    };
    follows(4, 0x9000, -1000, 6);
    for (const Addr offset : {0, 32, 48, 1700, 9000})
        records.observe(0x9000 + offset);
    EXPECT_EQ(offsetsOf(records), (std::vector<std::int64_t>{0, 48, 700}));
    follows(4, 0x9000 - 1000, -1000, 7);
    EXPECT_FALSE(follows(8, 0x20000, 2000, 7));
    EXPECT_EQ(offsetsOf(records).size(), 3U);
    EXPECT_TRUE(follows(8, 0x20000, 2000, 8));
    EXPECT_TRUE(offsetsOf(records).empty());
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
