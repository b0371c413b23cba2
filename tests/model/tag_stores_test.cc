#include <gtest/gtest.h>

#include <deque>
#include <string>

#include "fixtures.hh"
#include "model/tagstore/tag_cache.hh"
#include "model/tagstore/tag_store.hh"

namespace mtesim::model
{
namespace
{

constexpr Addr MemoryBytes = 32 << 20;

/** A tag store over a DRAM that answers reads only when it is told to. */
struct Bench : Dram
{
    explicit Bench(const std::vector<std::string> &keys)
        : Dram(counters, SystemCache(settings(keys))), machine(settings(keys)),
          store(makeTagStore({machine, *this, counters, MemoryBytes}))
    {}

    void issue(const DramAccess &access, Done done) override
    {
        const bool write = access.operation == DramAccess::Write;
        const bool tags = access.region == DramAccess::Tags;
        log += tags ? (write ? 'w' : 'r') : (write ? 'W' : 'R');
        lastLine = access.line;
        if (done)
            unanswered.push_back(std::move(done));
    }

    void after(double, Done done) override { done(); }

    double nowNs() const override { return now; }

    using Dram::systemCache;

    void answerOne()
    {
        const Done done = unanswered.front();
        unanswered.pop_front();
        done();
    }

    /** Reads and writes: capitals for data, small letters for tags. */
    std::string finish()
    {
        while (!unanswered.empty())
            answerOne();
        return std::exchange(log, "");
    }

    void read(Addr line, Parts parts)
    {
        store->read(line, parts, [this] { ++fills; });
    }

    Counters counters;
    const Settings machine;
    const std::unique_ptr<TagStore> store;
    std::deque<Done> unanswered;
    std::string log;
    Addr lastLine = 0;
    int fills = 0;
    double now = 0;
};

/** Both, tags, then data; each read and then written. */
std::vector<std::string>
transactions(const std::vector<std::string> &keys)
{
    Bench bench(keys);
    std::vector<std::string> seen;
    for (const Parts parts : {DataAndTags, TagsOnly, DataOnly}) {
        bench.read(0, parts);
        seen.push_back(bench.finish());
        bench.store->write(0, parts);
        seen.push_back(bench.finish());
    }
    return seen;
}

using Logs = std::vector<std::string>;

TEST(TagStore, SequesteredTransactions)
{
    EXPECT_EQ(transactions({}), (Logs{"Rr", "Wrw", "r", "rw", "R", "W"}));
}

TEST(TagStore, EccTransactions)
{
    EXPECT_EQ(transactions({"tagstore.kind=ecc"}),
              (Logs{"R", "W", "R", "RW", "R", "RW"}));
}

TEST(SystemCache, SuppliesDataButNotSequesteredTags)
{
    Bench bench({"l3.kib=1", "l3.near_ways=2"});
    const auto read = [&](Addr line) {
        bench.read(line, DataAndTags);
        return bench.finish();
    };
    EXPECT_EQ(read(0), "Rr");
    EXPECT_EQ(read(0), "r");
    EXPECT_EQ(bench.counters.system_cache_hits, 1U);
    bench.store->write(0, DataOnly);
    EXPECT_EQ(bench.finish(), "W");

    // It has all four ways, and each of these lines is in the first set.
    for (const Addr line : {256, 512, 768})
        read(line);
    EXPECT_EQ(read(0), "r");
    read(1024);
    EXPECT_EQ(read(256), "Rr");
    bench.systemCache.invalidate(0);
    EXPECT_EQ(read(0), "Rr");
    EXPECT_EQ(bench.fills, 9);
}

TEST(TagStore, WithThePlatformsMteOffNothingIsExtra)
{
    EXPECT_EQ(
        transactions({"tagstore.kind=ecc", "tagstore.platform_mte=false"}),
        (Logs{"R", "W", "R", "W", "R", "W"}));
}

TEST(TagStore, UntimedTagsNeedNoAccessOfTheirOwn)
{
    EXPECT_EQ(transactions({"tagstore.timing=false"}),
              (Logs{"R", "W", "", "", "R", "W"}));
}

TEST(Sequestered, KeepsItsTagsInTheTopThirtySecond)
{
    Bench bench({});
    EXPECT_EQ(bench.store->dataBytes(MemoryBytes), 31U << 20);
    bench.read(2048 + 64, TagsOnly);
    EXPECT_EQ(bench.lastLine, (31U << 20) + 64);
}

TEST(Sequestered, AFillWaitsForBothHalves)
{
    Bench bench({});
    bench.read(0, DataAndTags);
    bench.answerOne();
    EXPECT_EQ(bench.fills, 0);
    bench.answerOne();
    EXPECT_EQ(bench.fills, 1);
    EXPECT_EQ(bench.counters.late_tag_fills, 1U);
}

TEST(Sequestered, MissesToOneTagLineMergeAndThenHit)
{
    Bench bench({"tagstore.cache_kib=1"});
    bench.read(0, TagsOnly);
    bench.read(1984, TagsOnly);
    EXPECT_EQ(bench.finish(), "r");
    bench.read(64, TagsOnly);
    EXPECT_EQ(bench.finish(), "");
    EXPECT_EQ(bench.fills, 3);
}

TEST(Sequestered, MissesAreBounded)
{
    Bench bench({"tagstore.cache_kib=1", "tagstore.max_misses=1"});
    bench.read(0, TagsOnly);
    bench.read(2048, TagsOnly);
    EXPECT_EQ(bench.log, "r");
    EXPECT_FALSE(bench.store->ready());
    EXPECT_EQ(bench.finish(), "rr");
    EXPECT_TRUE(bench.store->ready());
}

TEST(Sequestered, EachChannelAddsMshrsUnlessATotalIsGiven)
{
    for (const auto &[total, reads] :
         {std::pair("0", "rrrrrr"), {"2", "rr"}}) {
        Bench bench({"tagstore.misses_per_channel=3", "dram.channels=2",
                     std::string("tagstore.max_misses=") + total});
        for (Addr line = 0; line < 10; ++line)
            bench.read(line * 2048, TagsOnly);
        EXPECT_EQ(bench.log, reads);
    }
}

TEST(TagStore, AStallLastsUntilAnMshrIsFree)
{
    for (const std::string kind : {"sequestered", "ecc"}) {
        Bench bench({"tagstore.kind=" + kind, "tagstore.max_misses=1"});
        bench.store->write(0, TagsOnly);
        bench.now = 10;
        if (bench.store->ready())
            bench.store->write(2048, TagsOnly);
        bench.store->noteStall();
        bench.now = 40;
        bench.finish();
        EXPECT_EQ(bench.counters.tag_miss_waits, 1U);
        EXPECT_EQ(bench.counters.tag_miss_stall_cycles, 60U);
    }
}

TEST(LineStates, OnlyWritingAllOfItsTagsMakesUpForAnUnreadLine)
{
    LineStates lines;
    lines.noteAllocationWithoutFill(0);
    lines.noteWrite(tagAccess(TagOp::Stg, tagged(0, 1)));
    EXPECT_FALSE(lines.held(0).tags);
    lines.noteWrite(tagAccess(TagOp::DcGva, tagged(0, 1)));
    EXPECT_TRUE(lines.held(0).tags);
    lines.noteWriteBack(0);
    EXPECT_TRUE(lines.held(0).tags);
    lines.noteAllocationWithoutFill(0);
    EXPECT_FALSE(lines.held(0).tags);
}

TEST(Sequestered, DirtyTagsReachDramOnlyWhenEvicted)
{
    Bench bench({"tagstore.cache_kib=1", "tagstore.cache_ways=1"});
    bench.store->write(0, TagsOnly);
    EXPECT_EQ(bench.finish(), "r");
    bench.read(16 * 2048, TagsOnly);
    EXPECT_EQ(bench.finish(), "rw");
}

/** Of lines 0 and 1, with 0 used last, the one that a third line evicts. */
Addr
victimUnder(const std::string &policy)
{
    TagCache cache(
        settings({"tagstore.cache_kib=1", "tagstore.replacement=" + policy}));
    constexpr Addr SameSet = 8 * LineBytes;
    cache.insert(0, true);
    cache.insert(SameSet, true);
    cache.lookup(0, false);
    return cache.insert(2 * SameSet, false).value_or(~Addr{0}) / SameSet;
}

TEST(TagCache, FollowsItsReplacementPolicy)
{
    EXPECT_EQ(victimUnder("lru"), 1U);
    EXPECT_EQ(victimUnder("fifo"), 0U);
}

TEST(Sequestered, APrefetchTurnsAMissIntoAHit)
{
    Bench bench({"tagstore.cache_kib=1"});
    EXPECT_TRUE(bench.store->prefetchTags(0x800));
    EXPECT_FALSE(bench.store->prefetchTags(0x840));
    EXPECT_EQ(bench.finish(), "r");
    EXPECT_FALSE(bench.store->prefetchTags(0x880));

    bench.read(0x800, DataAndTags);
    EXPECT_EQ(bench.finish(), "R");
    EXPECT_EQ(bench.counters.tag_cache_hits, 1U);
    EXPECT_EQ(bench.counters.tag_cache_misses, 0U);
}

TEST(Sequestered, APrefetchNeedsACacheAnMshrAndAnAddressOfData)
{
    EXPECT_FALSE(Bench({}).store->prefetchTags(0));
    Bench bench({"tagstore.cache_kib=1", "tagstore.max_misses=1"});
    EXPECT_FALSE(bench.store->prefetchTags(MemoryBytes - LineBytes));
    EXPECT_FALSE(bench.store->prefetchTags(~Addr{0}));
    EXPECT_TRUE(bench.store->prefetchTags(0));
    EXPECT_FALSE(bench.store->prefetchTags(0x800));
}

} // namespace

} // namespace mtesim::model
