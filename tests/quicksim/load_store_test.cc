#include <gtest/gtest.h>

#include "core_rig.hh"

namespace mtesim::quick
{
namespace
{

using namespace a64;
using model::Reporting;
constexpr Addr Hot = CoreRig::Hot;

TEST(LoadStoreTest, ForwardingCostsAStoreAndALoad)
{
    EXPECT_EQ(CoreRig().cyclesEach(Words{str(0), ldr(0)}), 2 + 4);
}

TEST(LoadStoreTest, AStoreWaitsForTheLoadOfTheOneThatItOverwrites)
{
    EXPECT_EQ(CoreRig().cyclesEach(Words{str(1), ldr(0)}), 2 + 4);
    EXPECT_LE(CoreRig().cyclesEach(Words{str(1)}), 1);
}

TEST(LoadStoreTest, ALoadPassesAStoreToAnotherAddress)
{
    CoreRig rig;
    EXPECT_EQ(rig.cyclesEach([&] {
        rig.run(str(0), Hot + 8);
        rig.run(ldr(0));
    }),
              1);
}

TEST(LoadStoreTest, ALoadOfMoreThanWasStoredWaitsForTheCache)
{
    // The store executes in 2, commits in 2, goes in 1 and is written in 2.
    EXPECT_EQ(CoreRig().cyclesEach(Words{strb(0), ldr(0)}), 2 + 2 + 1 + 2 + 4);
}

TEST(LoadStoreTest, AStoreThatIsWaitingForItsLineStillForwards)
{
    CoreRig rig({"core.store_queue=64"});
    EXPECT_EQ(rig.cyclesEach([&] {
        const Addr line = rig.far();
        rig.run(str(0), line);
        rig.run(udiv(1, 0));
        rig.run(ldr(0, 1), line);
    }),
              10 + 4);
}

TEST(LoadStoreTest, AForwardedLoadMayNeedItsLineToCommit)
{
    const auto cycles = [](const std::string &which, Reporting handling) {
        CoreRig rig({"core.load_queue=4", "forwarding.reads_line=" + which});
        return rig.cyclesEach([&] {
            const Addr line = rig.far();
            rig.run(str(0), line, handling);
            rig.run(ldr(1), line, handling);
        });
    };
    EXPECT_LT(cycles("none", Reporting::Async), 8);
    EXPECT_LT(cycles("checked", Reporting::None), 8);
    EXPECT_GT(cycles("checked", Reporting::Async), 100 / 4);
    EXPECT_GT(cycles("all", Reporting::None), 100 / 4);
}

TEST(LoadStoreTest, WithForwardingOffALoadWaitsForTheCache)
{
    EXPECT_EQ(CoreRig({"forwarding.enabled=false"})
                  .cyclesEach(Words{str(0), ldr(0)}),
              2 + 2 + 1 + 2 + 4);
}

TEST(LoadStoreTest, VectorDataTakesLongerBothWays)
{
    CoreRig rig({"core.vector_load_cycles=2", "core.vector_store_cycles=1"});
    EXPECT_EQ(rig.cyclesEach(Words{str(0) | Vector, ldr(0) | Vector}), 3 + 6);
    EXPECT_EQ(rig.cyclesEach(Words{str(0), ldr(0)}), 2 + 4);
}

TEST(LoadStoreTest, LdgWaitsForItsDestinationOnlyToMerge)
{
    EXPECT_EQ(CoreRig().cyclesEach(Words{ldg(0)}), 1);
    EXPECT_EQ(CoreRig({"core.in_order=true"}).cyclesEach(Words{ldg(0)}), 1);
}

TEST(LoadStoreTest, RatesHoldBelowWhatThePipesAllow)
{
    CoreRig rig({"core.load_rate=0.8", "core.store_rate=0.4"});
    EXPECT_NEAR(rig.cyclesEach(Words{ldr(0)}), 1.25, 0.01);
    EXPECT_NEAR(rig.cyclesEach(Words{str(0)}), 2.5, 0.01);
}

TEST(LoadStoreTest, TheStoreQueueBoundsTheStoreMissesInFlight)
{
    // To issue, execute, commit and go; the line; and the write.
    CoreRig rig({"core.store_queue=4"});
    EXPECT_EQ(rig.cyclesEach([&] { rig.run(str(0), rig.far()); }),
              (1 + 2 + 2 + 1 + 100 + 2) / 4.0);
}

TEST(LoadStoreTest, OrderedStoresGoOneAtATime)
{
    CoreRig rig;
    EXPECT_EQ(rig.cyclesEach([&] { rig.run(stlr(0), rig.far()); }), 100 + 2);
    EXPECT_EQ(rig.cyclesEach([&] {
        rig.run(str(0), rig.far());
        rig.run(DmbSt);
    }),
              100 + 2);
}

TEST(LoadStoreTest, LoadsWaitForAnAcquire)
{
    CoreRig rig;
    EXPECT_EQ(rig.cyclesEach([&] { rig.run(ldar(0), rig.far()); }), 104);
}

TEST(LoadStoreTest, ABarrierHoldsLoadsUntilOlderStoresAreWritten)
{
    // The store goes, gets its line and is written; then the barrier, and the
    // load, which commits with the next store.
    CoreRig rig;
    EXPECT_EQ(rig.cyclesEach([&] {
        rig.run(str(0), rig.far());
        rig.run(DmbSy);
        rig.run(ldr(1), rig.far());
    }),
              (1 + 100 + 2) + 1 + (104 + 2));
}

TEST(LoadStoreTest, AnAtomicStartsOnlyWhenItIsTheOldest)
{
    CoreRig rig;
    EXPECT_EQ(rig.cyclesEach(Words{ldadd(0)}), 1 + 4 + 2);
    EXPECT_EQ(rig.cyclesEach([&] { rig.run(ldadd(0), rig.far()); }),
              1 + 104 + 2);
}

TEST(LoadStoreTest, ATlbMissAddsToALoad)
{
    // Eight pages, in turn, miss four entries every time.
    CoreRig rig({"tlb.timing=true"});
    unsigned turn = 0;
    EXPECT_EQ(rig.cyclesEach([&] {
        turn = (turn + 1) % 8;
        rig.run(ldr(0, 0), Hot + turn * (PageBytes + LineBytes));
    }),
              4 + 5);
}

TEST(LoadStoreTest, SerialisedChecksPaceCheckedStores)
{
    CoreRig rig({"store_check.in_flight=1", "store_check.cycles=7"});
    EXPECT_EQ(rig.cyclesEach([&] { rig.run(str(0), Hot, Reporting::Sync); }),
              7);
    EXPECT_EQ(rig.cyclesEach([&] { rig.run(str(0), Hot, Reporting::Async); }),
              1);
}

TEST(LoadStoreTest, CheckSlotsBoundCheckedMissesAlone)
{
    CoreRig rig({"check_slots.count=2", "l1d.mshrs=4"});
    EXPECT_EQ(
        rig.cyclesEach([&] { rig.run(ldr(0), rig.far(), Reporting::Async); }),
        100.0 / 2);
    EXPECT_EQ(
        rig.cyclesEach([&] { rig.run(str(0), rig.far(), Reporting::Sync); }),
        100.0 / 2);
    EXPECT_EQ(rig.cyclesEach([&] { rig.run(ldr(0), rig.far()); }), 100.0 / 4);
}

TEST(LoadStoreTest, ALostForwardCostsAsMuchAsAPartialOne)
{
    CoreRig rig({"forwarding.from_checked_stores=false"});
    EXPECT_EQ(rig.cyclesEach([&] {
        rig.run(str(0), Hot, Reporting::Sync);
        rig.run(ldr(0), Hot, Reporting::Sync);
    }),
              2 + 2 + 1 + 2 + 4);
    EXPECT_EQ(rig.context.counters.forwards_lost,
              rig.context.counters.store_checks);
}

TEST(LoadStoreTest, ALoadThatAliasesAnAtomicWaitsOnlyUntilThatIsWritten)
{
    CoreRig rig(
        {"forwarding.from_checked_stores=false", "forwarding.alias_bits=12"});
    EXPECT_LT(rig.cyclesEach([&] {
        rig.run(ldadd(1), Hot, Reporting::Sync);
        rig.run(ldr(0), Hot + PageBytes);
    }),
              30);
}

} // namespace
} // namespace mtesim::quick
