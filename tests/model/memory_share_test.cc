#include <gtest/gtest.h>

#include <set>

#include "model/uarch/memory_share.hh"

namespace mtesim::model
{
namespace
{

const Settings ThreeProcesses({"dram.size_mib=64", "run.processes=3"});

TEST(MemoryShare, NoTwoPagesOfAnyProcessesShareAFrame)
{
    std::set<Addr> frames;
    for (unsigned process = 0; process < 3; ++process) {
        const MemoryShare share(ThreeProcesses, process);
        for (Addr page = 0; page < share.bytes; page += PageBytes)
            frames.insert(share(page));
    }
    EXPECT_EQ(frames.size(), 3 * (56U << 20) / PageBytes);
    EXPECT_LT(*frames.rbegin(),
              MemoryShare::totalBytes(ThreeProcesses) / 8 * 7);
}

TEST(MemoryShare, EachProcessWalksItsOwnPageTables)
{
    const auto all =
        Tlb::Tables::atTopOf(MemoryShare::totalBytes(ThreeProcesses));
    Addr end = all.base;
    for (unsigned core = 0; core < 3; ++core) {
        const auto own = MemoryShare::tablesOf(ThreeProcesses, core, all);
        EXPECT_GE(own.base, end);
        end = own.base + own.bytes;
    }
    EXPECT_LE(end, all.base + all.bytes);
}

TEST(MemoryShare, AProcessThatIsAloneKeepsItsFrames)
{
    EXPECT_EQ(MemoryShare()(0x123456), 0x123456U);
    EXPECT_EQ(MemoryShare::totalBytes(Settings({"dram.size_mib=64"})),
              64U << 20);
}

} // namespace
} // namespace mtesim::model
