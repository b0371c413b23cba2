#include <gtest/gtest.h>

#include "fixtures.hh"
#include "quicksim/timing/mem/l2_port.hh"
#include "tests/model/guest_tables.hh"

namespace mtesim::quick
{
namespace
{

/** 4 entries, then 16 at 5 cycles, then one walker whose reads take 20. */
struct TlbTest : testing::Test
{
    Cycles translate(const Addrs &pages, Tlb::Side side = Tlb::Data)
    {
        for (const Addr page : pages) {
            const Done done = watch.start();
            if (tlb.hit(side, page * PageBytes))
                done();
            else
                tlb.miss(side, page * PageBytes, done);
        }
        return watch.finish();
    }

    Context context{machine({"tlb.timing=true"})};
    Clock &clock = context.clock;
    Stopwatch watch{clock};
    FixedMemory cache{clock, 20};
    L2Port port{context, cache, 0};
    Tlb tlb{context.settings, port, {1 << 20, 1 << 16}};
};

TEST_F(TlbTest, AWalkReadsTwoLevelsUnlessItHasBeenNearby)
{
    EXPECT_EQ(translate({0}), Cycles{5 + 20 + 20});
    EXPECT_EQ(translate({511}), Cycles{5 + 20});
    EXPECT_EQ(translate({512}), Cycles{5 + 20 + 20});
    EXPECT_EQ(translate({0}), Cycles{0});
}

TEST_F(TlbTest, AFifthPageSendsTheOldestToTheSecondLevel)
{
    translate({0, 1, 2, 3, 4});
    EXPECT_EQ(translate({1, 0}), (Cycles{0, 5}));
}

TEST_F(TlbTest, TheSecondLevelServesBothSides)
{
    translate({7});
    EXPECT_EQ(translate({7}, Tlb::Instruction), Cycles{5});
}

TEST_F(TlbTest, MissesToAPageShareAWalkAndOthersQueue)
{
    translate({0});
    EXPECT_EQ(translate({1, 2, 1}), (Cycles{25, 45, 25}));
}

TEST_F(TlbTest, EightPagesShareALineOfDescriptors)
{
    tlb.warm(Tlb::Data, 0);
    translate({7, 8});
    EXPECT_EQ(cache.fetched, (Addrs{1 << 20, (1 << 20) + 64}));
}

/** The guest's own tables, in which page 7 and a kernel's block are mapped. */
struct GuestTlbTest : TlbTest
{
    static constexpr Addr KernelPage = 0xff000000200000 / PageBytes;

    GuestTlbTest()
    {
        guest.map(7 * PageBytes, 0x123000);
        guest.map(KernelPage * PageBytes, 0x200000, 0, 21);
        enter(1);
        translate({7});
        translate({KernelPage});
    }

    void enter(Addr asid)
    {
        guest.setAsid(asid);
        tlb.switchTo(guest.ram, guest.tables);
    }

    model::GuestTables guest;
};

TEST_F(GuestTlbTest, OnlyTheKernelsEntriesServeAnotherAddressSpace)
{
    enter(2);
    EXPECT_EQ(translate({KernelPage}), Cycles{0});
    EXPECT_EQ(translate({7}), Cycles{5 + 20 + 20});
    enter(1);
    EXPECT_EQ(translate({7}), Cycles{0});
}

TEST_F(GuestTlbTest, ABlockIsOneEntryOfTheSecondLevel)
{
    EXPECT_EQ(translate({KernelPage + 300}), Cycles{5});
}

TEST_F(GuestTlbTest, AnInvalidationRemovesWhatItNames)
{
    tlb.invalidate({2});
    tlb.invalidate({1, 8, 1});
    EXPECT_EQ(translate({7}), Cycles{0});
    tlb.invalidate({1, 7, 1});
    EXPECT_EQ(translate({7}), Cycles{5 + 20});
    tlb.invalidate({1});
    EXPECT_EQ(translate({7}), Cycles{5 + 20 + 20});
    EXPECT_EQ(translate({KernelPage}), Cycles{0});
    tlb.invalidate({});
    EXPECT_EQ(translate({KernelPage}), Cycles{5 + 20 + 20});
}

} // namespace
} // namespace mtesim::quick
