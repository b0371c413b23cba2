#include <gtest/gtest.h>

#include "guest_tables.hh"
#include "model/arch/check_controls.hh"
#include "model/arch/tag_memory.hh"
#include "model/arch/tlb_invalidation.hh"
#include "model/system/processes.hh"

namespace mtesim::model
{
namespace
{

constexpr Addr KernelPage = 0xffff000000200000;

TEST(PageTablesTest, AWalkGivesTheFrameAndItsTypeWhateverTheTopByte)
{
    GuestTables guest;
    guest.map(0x7000, 0x123000, GuestTables::Tagged);
    guest.map(KernelPage, 0x200000, GuestTables::Normal, 21);

    const Walk page = guest.walk(0x0500000000007abc);
    EXPECT_TRUE(page.reachesRam && page.tagged);
    EXPECT_EQ(page.paddr, 0x123abcU);
    EXPECT_EQ(page.shift, 12U);
    EXPECT_EQ(page.leaf % PageBytes, 7 * 8U);

    const Walk block = guest.walk(KernelPage + 0x12345);
    EXPECT_TRUE(block.reachesRam && !block.tagged);
    EXPECT_EQ(block.paddr, 0x212345U);
    EXPECT_EQ(block.shift, 21U);
}

TEST(PageTablesTest, HolesDevicesAndWildAddressesReachNothing)
{
    GuestTables guest;
    guest.map(0x7000, 0x123000);
    guest.map(0x8000, 1 << 30);
    for (const Addr vaddr :
         {Addr{0x6000}, Addr{0x8000}, 0x7000 + (Addr{1} << 48)})
        EXPECT_FALSE(guest.walk(vaddr).reachesRam) << std::hex << vaddr;
}

TEST(PageTablesTest, ACopyFollowsPagesAndStopsAtAHole)
{
    GuestTables guest;
    guest.map(0x7000, 0x123000);
    guest.map(0x8000, 0x100000);
    EXPECT_EQ(guest.tables.write(guest.ram, Pointer(0x7ffe), "abcd", 4), 4U);
    EXPECT_EQ(guest.ram.host[0x100001], 'd');
    std::vector<char> all(3 * PageBytes);
    EXPECT_EQ(
        guest.tables.read(guest.ram, Pointer(0x7ffe), all.data(), all.size()),
        2 + PageBytes);
}

TEST(PageTablesTest, AHoleGivesTheLevelAtWhichTheWalkEnded)
{
    GuestTables guest;
    guest.map(0x7000, 0x123000);
    EXPECT_EQ(guest.walk(0x6000).level, 3U);
    EXPECT_EQ(guest.walk(Addr{1} << 21).level, 2U);
    EXPECT_EQ(guest.walk(Addr{1} << 39).level, 0U);
}

TEST(PageRightsTest, EachLevelGetsWhatTheDescriptorAllows)
{
    constexpr std::uint64_t User = 1 << 6, ReadOnly = 1 << 7,
                            Accessed = 1 << 10, Pxn = 1ULL << 53,
                            Uxn = 1ULL << 54;
    const auto allowed = [](std::uint64_t attributes, Privilege by) {
        GuestTables guest;
        guest.map(0x7000, 0x123000, attributes);
        const PageRights rights = guest.walk(0x7000).rights;
        return std::string(rights.allow(Intent::Read, by) ? "r" : "") +
               (rights.allow(Intent::Write, by) ? "w" : "") +
               (rights.allow(Intent::Execute, by) ? "x" : "");
    };
    const Privilege user{0, true}, kernel{1, false}, guarded{1, true};
    EXPECT_EQ(allowed(Accessed | User | Uxn, user), "rw");
    EXPECT_EQ(allowed(Accessed | User | Uxn, kernel), "rw");
    EXPECT_EQ(allowed(Accessed | User | Uxn, guarded), "");
    EXPECT_EQ(allowed(Accessed | User | ReadOnly | Pxn, user), "rx");
    EXPECT_EQ(allowed(Accessed | ReadOnly | Uxn, user), "");
    EXPECT_EQ(allowed(Accessed | ReadOnly | Uxn, guarded), "rx");
    EXPECT_EQ(allowed(User, user), "");
}

TEST(TagMemoryTest, StgmWritesEachGranulesOwnTagAndLdgmReadsThem)
{
    TagMemory tags;
    tags.addFrame(0x1000);
    Access line;
    line.pieces[0] = {0x1040, LineBytes, true};
    line.lineTags = 0xa501;
    tags.store(line);
    EXPECT_EQ(tags.loadAll(line), 0xa501);
    line.pieces[0] = {0x1060, 1, true};
    EXPECT_EQ(tags.load(line), makeTag(5));
    EXPECT_EQ(tags.loadAll(line), 5);
}

TEST(CheckControlsTest, Tcma1SparesOnlyTheKernelsOwnPointers)
{
    // ATA, ATA0, TCF0 = sync; TBI0 and TBI1.
    CheckControls controls{3ULL << 42 | 1ULL << 38, 3ULL << 37, 1};
    const Pointer own(KernelPage), user(0x0300000000007000);
    EXPECT_FALSE(controls.stateFor(own, false).checksOverridden);
    EXPECT_EQ(controls.stateFor(own, false).mode, Mode::None);
    EXPECT_EQ(controls.stateFor(user, true).mode, Mode::Sync);

    controls.tcr |= CheckControls::Tcma1;
    EXPECT_TRUE(controls.stateFor(own, false).checksOverridden);
    EXPECT_FALSE(
        controls.stateFor(own.withTag(makeTag(3)), false).checksOverridden);
    EXPECT_FALSE(
        controls.stateFor(user.withTag(makeTag(15)), true).checksOverridden);

    controls.overridden = true;
    EXPECT_TRUE(controls.stateFor(user, true).checksOverridden);
}

TEST(TlbInvalidationTest, EachFormNamesItsPagesAndItsAddressSpace)
{
    struct Case
    {
        const char *text;
        std::uint32_t word;
        bool hasAsid, broadcast;
        Addr first, pages;
    };
    constexpr Addr All = TlbInvalidation::AllPages;
    // ASID 7, and either page 0x1234 or a range of 4 KiB pages with NUM = 2.
    constexpr Addr Page = Addr{7} << 48 | 0x1234,
                   Range = Page | Addr{1} << 46 | Addr{2} << 39;
    for (const Case &c :
         {Case{"vmalle1", 0xd508871f, false, false, 0, All},
          Case{"aside1is", 0xd5088340, true, true, 0, All},
          Case{"vale1is", 0xd50883a0, true, true, 0x1234, 1},
          Case{"vaae1is", 0xd5088360, false, true, 0x1234, 1},
          Case{"rvae1is", 0xd5088220, true, true, 0x1234, 6}}) {
        ASSERT_TRUE(TlbInvalidation::isEncodedBy(c.word)) << c.text;
        const auto made =
            TlbInvalidation::decode(c.word, c.pages == 6 ? Range : Page);
        EXPECT_EQ(made.asid == 7, c.hasAsid) << c.text;
        EXPECT_EQ(made.broadcast, c.broadcast) << c.text;
        EXPECT_EQ(made.firstPage, c.first) << c.text;
        EXPECT_EQ(made.pages, c.pages) << c.text;
    }
}

TEST(ProcessesTest, ThreadsTakeTheNameOfTheirAddressSpace)
{
    GuestTables guest;
    guest.map(KernelPage, 0x200000, GuestTables::Normal, 21);
    Processes processes;
    Processes::Current current;
    const auto switch_to = [&](unsigned task, const std::string &name) {
        const Pointer address(KernelPage + task * 0x8000);
        guest.tables.write(guest.ram, address + 1800, name.c_str(),
                           name.size() + 1);
        processes.noteStackPointer(guest.ram, guest.tables, address, current);
        return processes.nameOf(current.process);
    };
    const auto return_to_user = [&](Addr asid) {
        guest.setAsid(asid);
        processes.noteStackPointer(guest.ram, guest.tables, Pointer(0x7000),
                                   current);
        return processes.nameOf(current.process);
    };

    switch_to(0, "mtesim-init");
    processes.meetInit(guest.ram, guest.tables, current);
    switch_to(1, "server");
    EXPECT_EQ(return_to_user(2), "server");
    switch_to(2, "worker");
    EXPECT_EQ(return_to_user(2), "server");
    EXPECT_EQ(switch_to(3, "kworker/0:1"), "kworker");
    EXPECT_EQ(switch_to(2, "worker"), "server");
}

} // namespace
} // namespace mtesim::model
