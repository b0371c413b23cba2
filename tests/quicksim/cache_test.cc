#include <gtest/gtest.h>

#include "fixtures.hh"
#include "quicksim/timing/mem/interconnect.hh"

namespace mtesim::quick
{
namespace
{

/** 8 sets of 2 ways, so lines 512 bytes apart conflict. 10 cycles, over 100.
 */
struct CacheTest : testing::Test
{
    static Cache::Params params(unsigned mshrs = 2, unsigned prefetch = 0,
                                bool first_level = true)
    {
        return {16, 2, mshrs, 10, prefetch, first_level};
    }

    Cycles read(Cache &cache, const Addrs &addresses, Addr pc = 0)
    {
        for (const Addr address : addresses)
            cache.fetch({address, pc}, watch.start());
        return watch.finish();
    }

    Cycle write(Cache &cache, Addr address, std::uint8_t core = 0)
    {
        cache.fetch({address, 0, core, true}, watch.start());
        return watch.finish()[0];
    }

    Clock clock{1};
    Stopwatch watch{clock};
    FixedMemory memory{clock, 100};
    Cache cache{params(), clock, memory};
};

TEST_F(CacheTest, AMissCostsBothLevelsAndAHitOne)
{
    EXPECT_EQ(read(cache, {0}), Cycles{110});
    EXPECT_EQ(read(cache, {63}), Cycles{10});
}

TEST_F(CacheTest, MissesToOneLineMerge)
{
    EXPECT_EQ(read(cache, {0, 8, 16}), (Cycles{110, 110, 110}));
    EXPECT_EQ(memory.fetched, Addrs{0});
}

TEST_F(CacheTest, AThirdMissWaitsForAnEntryAndAHitDoesNot)
{
    read(cache, {448});
    EXPECT_EQ(read(cache, {0, 64, 128, 448}), (Cycles{110, 110, 210, 10}));
}

TEST_F(CacheTest, TheLeastRecentlyUsedLineGoesAndIsWrittenOnlyIfDirty)
{
    write(cache, 0);
    read(cache, {512});
    read(cache, {0});
    read(cache, {1024});
    EXPECT_EQ(memory.written, Addrs{});
    EXPECT_EQ(read(cache, {512}), Cycles{110});
    EXPECT_EQ(memory.written, Addrs{0});
}

TEST_F(CacheTest, ALineFetchedForWritingTakesItsDirtinessUp)
{
    Cache lower(params(2, 0, false), clock, memory);
    lower.writeBack(0);
    EXPECT_EQ(lower.holding(0), Cache::Holding::Dirty);
    write(lower, 0);
    EXPECT_EQ(lower.holding(0), Cache::Holding::Clean);
}

TEST_F(CacheTest, WarmingTakesNoTimeAndLeavesTheSameLines)
{
    cache.warm({0, 0, 0, true});
    EXPECT_EQ(clock.nextEvent(), Never);
    EXPECT_EQ(memory.warmed, Addrs{0});
    EXPECT_EQ(cache.holding(0), Cache::Holding::Dirty);
}

TEST_F(CacheTest, TheThirdEvenlySpacedMissStartsPrefetching)
{
    Cache ahead(params(8, 2), clock, memory);
    for (const Addr address : {0, 128, 256})
        EXPECT_EQ(read(ahead, {address}, 4), Cycles{110});
    EXPECT_EQ(memory.fetched, (Addrs{0, 128, 256, 384, 512}));
    EXPECT_EQ(read(ahead, {384}, 4), Cycles{10});
    EXPECT_EQ(memory.fetched.back(), 640U);
}

TEST_F(CacheTest, PrefetchingStopsAtAPageAndIgnoresScatter)
{
    Cache ahead(params(8, 4), clock, memory);
    for (const Addr address : {3840, 3904, 3968})
        read(ahead, {address}, 4);
    EXPECT_EQ(memory.fetched.size(), 4U);
    for (const Addr address : {8192, 9000, 8500, 11000, 10000})
        read(ahead, {address}, 8);
    EXPECT_EQ(memory.fetched.size(), 9U);
}

/** Two such caches, and 30 cycles for one to reach the other. */
struct CoherenceTest : CacheTest
{
    CoherenceTest()
    {
        bus.attach(0, ours);
        bus.attach(1, theirs);
    }

    Cycle theyRead(Addr address)
    {
        theirs.fetch({address, 0, 1}, watch.start());
        return watch.finish()[0];
    }

    Interconnect bus{clock, memory, 30};
    Cache ours{params(), clock, bus}, theirs{params(), clock, bus};
};

TEST_F(CoherenceTest, TheOnlyCopyIsWrittenWithoutAsking)
{
    read(ours, {0});
    EXPECT_EQ(write(ours, 0), 10U);
}

TEST_F(CoherenceTest, ADirtyLineComesFromItsOwnerAndIsThenShared)
{
    write(ours, 0);
    EXPECT_EQ(theyRead(0), 40U);
    EXPECT_EQ(memory.written, Addrs{0});
    EXPECT_EQ(read(ours, {0}), Cycles{10});
}

TEST_F(CoherenceTest, WritingASharedLineTakesItFromTheOther)
{
    read(ours, {0});
    EXPECT_EQ(theyRead(0), 110U);
    EXPECT_EQ(write(ours, 0), 40U);
    EXPECT_EQ(theirs.holding(0), Cache::Holding::Nothing);
}

TEST_F(CoherenceTest, WritersOfOneLineTakeTurns)
{
    ours.fetch({0, 0, 0, true}, watch.start());
    theirs.fetch({0, 0, 1, true}, watch.start());
    EXPECT_EQ(watch.finish(), (Cycles{110, 140}));
    EXPECT_EQ(ours.holding(0), Cache::Holding::Nothing);
}

} // namespace
} // namespace mtesim::quick
