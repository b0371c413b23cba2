#include "model/arch/tag_checker.hh"
#include "model/tagstore/line_states.hh"

#include <gtest/gtest.h>

#include "fixtures.hh"

namespace mtesim::model
{
namespace
{

/** A page of tag 0 whose granules at 0x1030 and 0x1040 have tag 5. */
struct TagCheckerTest : testing::Test
{
    TagCheckerTest()
    {
        tags.addFrame(0x1000);
        thread.mode = Mode::Sync;
        checker.retire(thread, tagAccess(TagOp::St2g, tagged(0x1030, 5)));
    }

    /** The address of the fault, or 0. */
    Addr faultOf(const Access &access) const
    {
        const auto fault = checker.syncFault(thread, access);
        return fault ? fault->pointer.address() : 0;
    }

    TagMemory tags;
    Counters counters;
    TagChecker checker{tags, counters};
    ThreadState thread;
};

TEST_F(TagCheckerTest, AnAccessMayCrossALineWithinItsTag)
{
    EXPECT_EQ(faultOf(load(tagged(0x103c, 5))), 0U);
}

TEST_F(TagCheckerTest, TheFaultNamesTheFirstMismatchingByte)
{
    EXPECT_EQ(faultOf(load(tagged(0x1049, 5))), 0x1050U);
    EXPECT_EQ(faultOf(load(tagged(0x1033, 4))), 0x1033U);
}

TEST_F(TagCheckerTest, AnUntaggedMappingOfTheFrameIsNotChecked)
{
    Access access = load(tagged(0x1030, 4));
    access.pieces[0].tagged = false;
    EXPECT_EQ(faultOf(access), 0U);
    EXPECT_EQ(tags.load(access), makeTag(0));
}

TEST_F(TagCheckerTest, AsymmetricModeFaultsReadsAndRecordsWrites)
{
    thread.mode = Mode::Asymm;
    EXPECT_NE(faultOf(load(tagged(0x1030, 4))), 0U);
    EXPECT_NE(faultOf(accessTo(AccessKind::Atomic, tagged(0x1030, 4), 8)), 0U);
    EXPECT_EQ(faultOf(store(tagged(0x1030, 4))), 0U);
    checker.retire(thread, store(tagged(0x1030, 4)));
    EXPECT_TRUE(thread.asyncFaultPending);
}

TEST_F(TagCheckerTest, TcoSuppressesEvenTheRecord)
{
    thread.mode = Mode::Async;
    thread.checksOverridden = true;
    checker.retire(thread, store(tagged(0x1030, 4)));
    EXPECT_FALSE(thread.asyncFaultPending);
    EXPECT_EQ(counters.checked_stores, 0U);
}

TEST(LineStatesTest, AWriteBackCarriesTheHalvesThatWereWritten)
{
    LineStates lines;
    lines.noteWrite(tagAccess(TagOp::St2g, tagged(0x1030, 5)));
    EXPECT_FALSE(lines.dirty(0x1000).data);
    lines.noteWrite(store(tagged(0x1030, 5)));
    EXPECT_TRUE(lines.dirty(0x1000).data && lines.dirty(0x1000).tags);
    lines.noteWriteBack(0x1000);
    EXPECT_FALSE(lines.dirty(0x1000).tags);
    EXPECT_TRUE(lines.dirty(0x1040).tags);
}

TEST_F(TagCheckerTest, OnlyFramesThatWereGivenTagsTakeRoom)
{
    checker.retire(thread, tagAccess(TagOp::Stg, tagged(0x9000, 5)));
    EXPECT_EQ(tags.frameCount(), 1U);
    tags.removeFrame(0x1000);
    tags.addFrame(0x1000);
    EXPECT_EQ(tags.load(tagAccess(TagOp::Ldg, Pointer(0x1030))), makeTag(0));
}

} // namespace

} // namespace mtesim::model
