#include <gtest/gtest.h>

#include <stdexcept>

#include "fixtures.hh"
#include "model/checks/access_rates.hh"
#include "model/checks/check_costs.hh"
#include "model/checks/check_slots.hh"
#include "model/checks/read_ports.hh"
#include "model/checks/store_check.hh"
#include "model/checks/tag_op_rates.hh"

namespace mtesim::model
{
namespace
{

TEST(StoreCheck, OverlappedChecksEndTogether)
{
    Counters counters;
    StoreCheck unit(settings({"store_check.cycles=7"}), counters);
    EXPECT_EQ(unit.check({100, 102}), 107U);
    EXPECT_EQ(unit.check({100, 107}), 107U);
    EXPECT_EQ(counters.store_check_stall_cycles, 5U);
    EXPECT_EQ(counters.serialisation_stall_cycles, 0U);
}

TEST(StoreCheck, SerialisedChecksFollowOneAnother)
{
    Counters counters;
    StoreCheck unit(
        settings({"store_check.cycles=7.5", "store_check.in_flight=1"}),
        counters);
    EXPECT_EQ(unit.check({100, 100}), 107U);
    EXPECT_EQ(unit.check({100, 107}), 115U);
    EXPECT_EQ(counters.serialised_checks, 1U);
    EXPECT_EQ(counters.serialisation_stall_cycles, 8U);
}

TEST(StoreCheck, AVectorStoreAndARestartEachTakeLonger)
{
    Counters counters;
    StoreCheck unit(
        settings({"store_check.cycles=7", "store_check.vector_cycles=5",
                  "store_check.restart_cycles=2"}),
        counters);
    EXPECT_EQ(unit.check({0, 0, true}), 12U);
    unit.passUnchecked();
    EXPECT_EQ(unit.check({0, 0}), 9U);
    EXPECT_EQ(unit.check({0, 0}), 7U);
}

TEST(StoreCheck, ARateSpacesOutChecksThatOverlap)
{
    Counters counters;
    StoreCheck unit(settings({"store_check.cycles=7", "store_check.rate=0.5"}),
                    counters);
    for (const Cycle expected : {7, 9, 11})
        EXPECT_EQ(unit.check({0, 0}), expected);
}

TEST(AccessRates, CheckedLoadsHaveALimitOfTheirOwn)
{
    AccessRates rates(settings({"core.load_rate=2", "load_check.rate=0.25"}));
    for (const Cycle expected : {10, 10, 11, 11})
        EXPECT_EQ(rates.load(10, false), expected);
    for (const Cycle expected : {20, 24, 28})
        EXPECT_EQ(rates.load(20, true), expected);
    EXPECT_EQ(rates.store(3), 3U);
    EXPECT_EQ(rates.store(3), 3U);
}

TEST(StoreCheck, TwoCheckersTakeTurns)
{
    Counters counters;
    StoreCheck unit(
        settings({"store_check.cycles=7", "store_check.in_flight=2"}),
        counters);
    for (const Cycle expected : {7, 7, 14, 14, 21})
        EXPECT_EQ(unit.check({0, 0}), expected);
}

TEST(StoreCheck, ACheckHiddenBehindOtherWorkCostsNothing)
{
    Counters counters;
    StoreCheck unit(
        settings({"store_check.cycles=7", "store_check.in_flight=1"}),
        counters);
    EXPECT_EQ(unit.check({0, 8}), 8U);
    EXPECT_EQ(unit.check({0, 16}), 16U);
    EXPECT_EQ(counters.serialisation_stall_cycles, 0U);
}

TEST(StoreCheck, ASplitInstructionReadsEachLineOnce)
{
    Access second = store(tagged(0x1008, 1));
    second.continuation = true;
    EXPECT_FALSE(StoreCheck::readsLine(second, 0));

    Access crossing = store(tagged(0x103c, 1));
    crossing.continuation = true;
    EXPECT_FALSE(StoreCheck::readsLine(crossing, 0));
    EXPECT_TRUE(StoreCheck::readsLine(crossing, 1));
}

TEST(CheckSlots, ALineHoldsItsSlotUntilItsLastReaderIsDone)
{
    CheckSlots slots(settings({"check_slots.count=1"}));
    slots.acquire(0x1000);
    EXPECT_TRUE(slots.available(0x1038));
    slots.acquire(0x1038);
    slots.release(0x1000);
    EXPECT_FALSE(slots.available(0x1040));
    slots.release(0x1038);
    EXPECT_TRUE(slots.available(0x1040));
}

TEST(ReadPorts, TagReadsGetWhatLoadsLeave)
{
    ReadPorts ports(settings({"store_check.uses_load_port=true"}));
    ports.use(5);
    EXPECT_TRUE(ports.freeForTagRead(5));
    ports.use(5);
    EXPECT_FALSE(ports.freeForTagRead(5));
    EXPECT_TRUE(ports.freeForTagRead(6));
}

TEST(ReadPorts, ADedicatedPortIsAlwaysFree)
{
    ReadPorts ports(settings());
    ports.use(5);
    ports.use(5);
    EXPECT_TRUE(ports.freeForTagRead(5));
}

TEST(TagOpRates, TagStoresShareAPipeAndIrgHasItsOwn)
{
    Counters counters;
    TagOpRates rates(settings({"tag_ops.stz2g_rate=0.25", "tag_ops.stg_rate=2",
                               "tag_ops.irg_rate=1"}),
                     counters);
    EXPECT_EQ(rates.pass({TagOp::Stz2g, 10, 10}), 10U);
    EXPECT_EQ(rates.pass({TagOp::Irg, 10, 10}), 10U);
    for (const Cycle expected : {14, 14, 15})
        EXPECT_EQ(rates.pass({TagOp::Stg, 10, 10}), expected);
}

TEST(TagOpRates, ABlockWaitsOnlyForOneAtTheSameLine)
{
    Counters counters;
    TagOpRates rates(
        settings({"tag_ops.dc_gva_rate=0.125", "tag_ops.dc_new_line_rate=1"}),
        counters);
    EXPECT_EQ(rates.pass({TagOp::DcGva, 10, 10, 0x40}), 10U);
    EXPECT_EQ(rates.pass({TagOp::DcGva, 10, 10, 0x80}), 11U);
    EXPECT_EQ(rates.pass({TagOp::DcGva, 10, 10, 0x80}), 19U);
}

TEST(CheckCosts, FollowTheCoreAndNotOnlyTheMode)
{
    const Access access = store(tagged(0x1000, 1));
    ThreadState thread;
    const auto handling = [&](const char *change) {
        return CheckCosts(settings({change})).handling(thread, access);
    };
    EXPECT_EQ(handling("mte.timing=true"), Reporting::None);
    EXPECT_EQ(handling("mte.checks_without_faults=true"), Reporting::Sync);
    thread.mode = Mode::Async;
    EXPECT_EQ(handling("mte.timing=true"), Reporting::Async);
    EXPECT_EQ(handling("mte.modes=sync"), Reporting::Sync);
    EXPECT_EQ(handling("mte.timing=false"), Reporting::None);
}

TEST(Settings, RefuseWhatIsMissingOrMalformed)
{
    const Settings given({"a=1.5", "b=yes"});
    EXPECT_THROW(given.count("a"), std::invalid_argument);
    EXPECT_THROW(given.flag("b"), std::invalid_argument);
    EXPECT_THROW(given.number("b"), std::invalid_argument);
    EXPECT_THROW(given.text("c"), std::invalid_argument);
}

} // namespace

} // namespace mtesim::model
