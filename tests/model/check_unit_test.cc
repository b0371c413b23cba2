#include "model/checks/check_unit.hh"

#include <gtest/gtest.h>

#include "fixtures.hh"

namespace mtesim::model
{

namespace
{

/** A CheckUnit, with the part of a core played by the test. */
struct CheckBench
{
    explicit CheckBench(const std::vector<std::string> &keys = {})
        : unit({settings(keys), counters, silence, 0})
    {}

    CheckedAccess make(const Access &access,
                       Reporting handling = Reporting::Sync)
    {
        return {access, ++seqNum, 0, handling};
    }

    std::vector<TagRead> addressKnown(CheckedAccess &checked_store)
    {
        std::vector<TagRead> reads;
        unit.storeAddressKnown(checked_store,
                               [&](TagRead read) { reads.push_back(read); });
        return reads;
    }

    TagReadOutcome send(TagRead &read, Cycle now, bool l1_accepts = true)
    {
        return unit.sendTagRead(read, now, [&] { return l1_accepts; });
    }

    /** The stores are given youngest first. */
    LoadRoute issue(const CheckedAccess &checked_load, Cycle now,
                    const std::vector<OlderStore> &stores = {})
    {
        return unit.issueLoad(checked_load, now, now, hold,
                              [&](auto stops_at) {
                                  for (const OlderStore &older : stores) {
                                      if (stops_at(older))
                                          return;
                                  }
                              });
    }

    /** Take a store whose tags arrive at once to the head of the ROB. */
    Cycle commitStore(Cycle now)
    {
        CheckedAccess checked = make(store(tagged(0x1000, 1)));
        addressKnown(checked);
        checked.noteArrival(now);
        return unit.atHead(checked, now);
    }

    Counters counters;
    Trace silence;
    CheckUnit unit;
    LoadHold hold;
    std::uint64_t seqNum = 0;
};

TEST(CheckUnit, AStoreCommitsOnlyAfterItsTagsArriveAndAreChecked)
{
    CheckBench bench({"store_check.cycles=7"});
    CheckedAccess checked = bench.make(store(tagged(0x1000, 1)));
    auto reads = bench.addressKnown(checked);
    ASSERT_EQ(reads.size(), 1U);
    EXPECT_EQ(bench.send(reads[0], 4), TagReadOutcome::Sent);
    EXPECT_EQ(bench.unit.atHead(checked, 10), Never);

    checked.noteArrival(20);
    EXPECT_EQ(bench.unit.atHead(checked, 20), 27U);
    EXPECT_EQ(bench.unit.atHead(checked, 27), 27U);
    EXPECT_EQ(bench.counters.store_checks, 1U);
    EXPECT_EQ(bench.counters.store_check_stall_cycles, 17U);
}

TEST(CheckUnit, AStoreThatCrossesALineReadsBoth)
{
    CheckBench bench;
    CheckedAccess checked = bench.make(store(tagged(0x103c, 1)));
    const auto reads = bench.addressKnown(checked);
    ASSERT_EQ(reads.size(), 2U);
    EXPECT_EQ(reads[1].pointer.address(), 0x1040U);
    checked.noteArrival(5);
    EXPECT_EQ(bench.unit.atHead(checked, 5), Never);
}

TEST(CheckUnit, AnAsyncStoreReadsNothingAndIsNotHeld)
{
    CheckBench bench({"store_check.cycles=7"});
    CheckedAccess async =
        bench.make(store(tagged(0x1000, 1)), Reporting::Async);
    EXPECT_TRUE(bench.addressKnown(async).empty());
    EXPECT_EQ(bench.unit.atHead(async, 10), 10U);
}

TEST(CheckUnit, ATagReadWaitsForASlotThenAPortThenTheL1)
{
    CheckBench bench(
        {"check_slots.count=1", "store_check.uses_load_port=true"});
    CheckedAccess checked = bench.make(store(tagged(0x1000, 1)));
    TagRead read = bench.addressKnown(checked).at(0);
    bench.unit.slots.acquire(0x8000);
    EXPECT_EQ(bench.send(read, 10), TagReadOutcome::NoSlot);

    bench.unit.slots.release(0x8000);
    bench.unit.ports.use(30);
    bench.unit.ports.use(30);
    EXPECT_EQ(bench.send(read, 30), TagReadOutcome::NoPort);
    EXPECT_EQ(bench.send(read, 31, false), TagReadOutcome::L1Blocked);
    EXPECT_EQ(bench.send(read, 40), TagReadOutcome::Sent);
    EXPECT_EQ(bench.counters.check_slot_stall_cycles, 20U);
    EXPECT_EQ(bench.counters.port_stall_cycles, 1U);
    EXPECT_EQ(bench.counters.store_tag_reads, 1U);
}

TEST(CheckUnit, ATagReadThatLosesItsSlotAgainIsCountedOnce)
{
    CheckBench bench({"check_slots.count=1"});
    CheckedAccess checked = bench.make(store(tagged(0x1000, 1)));
    TagRead read = bench.addressKnown(checked).at(0);
    for (const Cycle start : {10, 20}) {
        bench.unit.slots.acquire(0x8000);
        bench.send(read, start);
        bench.unit.slots.release(0x8000);
        bench.send(read, start + 3, false);
    }
    EXPECT_EQ(bench.counters.check_slot_waits, 1U);
    EXPECT_EQ(bench.counters.check_slot_stall_cycles, 6U);
}

TEST(CheckUnit, AWaitCountsTheSameWhetherOrNotTheCorePolls)
{
    for (const Cycle step : {1, 12}) {
        CheckBench bench({"forwarding.match_tags=true"});
        const CheckedAccess older = bench.make(store(tagged(0x1000, 1)));
        const CheckedAccess younger = bench.make(load(tagged(0x1000, 2)));
        for (Cycle now = 10; now < 22; now += step)
            EXPECT_TRUE(bench.issue(younger, now, {{older, 0, true}}).held);
        EXPECT_FALSE(bench.issue(younger, 22).held);
        EXPECT_EQ(bench.counters.forwards_lost, 1U);
        EXPECT_EQ(bench.counters.forwarding_stall_cycles, 12U);
    }
}

TEST(CheckUnit, TheYoungestStoreThatCoversALoadHidesOlderOnes)
{
    CheckBench bench({"forwarding.match_tags=true"});
    const CheckedAccess other_tag = bench.make(store(tagged(0x1000, 2)));
    const CheckedAccess same_tag = bench.make(store(tagged(0x1000, 1)));
    const LoadRoute route =
        bench.issue(bench.make(load(tagged(0x1000, 1))), 0,
                    {{same_tag, 0, true}, {other_tag, 0, true}});
    EXPECT_EQ(route.supplier, &same_tag);
}

TEST(CheckUnit, OnlyALoadThatReadsTheL1NeedsASlot)
{
    CheckBench bench({"check_slots.count=1"});
    bench.unit.slots.acquire(0x8000);
    const CheckedAccess older = bench.make(store(tagged(0x1000, 1)));
    const CheckedAccess younger = bench.make(load(tagged(0x1000, 1)));
    EXPECT_FALSE(bench.issue(younger, 0, {{older, 0, true}}).held);
    EXPECT_TRUE(bench.issue(younger, 0).held);
    EXPECT_TRUE(bench.hold.forSlot);
}

TEST(CheckUnit, APartialOverlapIsAWaitThatMteIsNotBlamedFor)
{
    CheckBench bench;
    const CheckedAccess byte = bench.make(store(tagged(0x1000, 1), 1));
    EXPECT_TRUE(
        bench.issue(bench.make(load(tagged(0x1000, 1))), 0, {{byte, 0, true}})
            .held);
    EXPECT_EQ(bench.hold.end(0, false, 5), Never);
    EXPECT_EQ(bench.counters.forwards_lost, 0U);
}

TEST(CheckUnit, AnAliasingLoadWaitsOnlyForTheStoresData)
{
    CheckBench bench(
        {"forwarding.from_checked_stores=false", "forwarding.alias_bits=12"});
    const CheckedAccess older = bench.make(store(tagged(0x1000, 1)));
    const CheckedAccess younger = bench.make(load(tagged(0x5000, 1)));
    EXPECT_TRUE(bench.issue(younger, 0, {{older, Never, true}}).held);
    EXPECT_EQ(bench.hold.end(1, false, 1), 1U);
    EXPECT_FALSE(bench.issue(younger, 1, {{older, 0, true}}).held);
}

TEST(CheckUnit, AFlawedCoreForwardsLateIfItDoesNotWaitForTheDrain)
{
    CheckBench bench({"forwarding.from_checked_stores=false",
                      "forwarding.checked_store_cycles=6"});
    const CheckedAccess older = bench.make(store(tagged(0x1000, 1)));
    const CheckedAccess younger = bench.make(load(tagged(0x1000, 1)));
    EXPECT_TRUE(bench.issue(younger, 15, {{older, 10, true}}).held);
    EXPECT_EQ(bench.hold.end(10, false, 15), 16U);
    EXPECT_EQ(bench.issue(younger, 16, {{older, 10, true}}).supplier, &older);
}

TEST(CheckUnit, OnlyAPreciselyCheckedLoadIsForwardedLate)
{
    CheckBench bench({"forwarding.checked_load_cycles=2"});
    const Access read = load(tagged(0x1000, 1));
    const CheckedAccess older =
        bench.make(store(tagged(0x1000, 1)), Reporting::Async);
    EXPECT_FALSE(
        bench
            .issue(bench.make(read, Reporting::Async), 10, {{older, 10, true}})
            .held);
    EXPECT_TRUE(bench.issue(bench.make(read), 11, {{older, 10, true}}).held);
    EXPECT_FALSE(bench.issue(bench.make(read), 12, {{older, 10, true}}).held);
}

TEST(CheckUnit, ACheckWhoseTagsMissedIsReplayed)
{
    CheckBench bench({"store_check.miss_cycles=9"});
    EXPECT_EQ(bench.commitStore(10), 10U);
    for (const auto &[sent, commits] :
         {std::pair<Cycle, Cycle>{50, 109}, {196, 204}}) {
        CheckedAccess missed = bench.make(store(tagged(0x1000, 1)));
        const Cycle arrives = commits / 100 * 100;
        bench.addressKnown(missed);
        missed.tagsMissed = sent;
        missed.noteArrival(arrives);
        EXPECT_EQ(bench.unit.atHead(missed, arrives), commits);
    }
}

TEST(CheckUnit, AnAtomicRestartsTheCheckerAsAnUncheckedStoreDoes)
{
    CheckBench bench({"store_check.restart_cycles=5"});
    EXPECT_EQ(bench.commitStore(10), 10U);
    bench.unit.atHead(
        bench.make(accessTo(AccessKind::Atomic, tagged(0x1000, 1), 8)), 20);
    EXPECT_EQ(bench.commitStore(30), 35U);
    bench.unit.untrackedStoreCommitted();
    EXPECT_EQ(bench.commitStore(40), 45U);
}

} // namespace

} // namespace mtesim::model
