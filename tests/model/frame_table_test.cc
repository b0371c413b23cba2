#include "model/util/frame_table.hh"

#include <gtest/gtest.h>

#include <map>
#include <random>

#include "model/arch/tag_memory.hh"

namespace mtesim::model
{

namespace
{

TEST(FrameTable, KeepsTheSameRecordsAsAMap)
{
    FrameTable<unsigned> table;
    std::map<Addr, unsigned> map;
    std::mt19937 random(1);
    for (unsigned step = 0; step < 50000; ++step) {
        const Addr frame = (random() % 3000 * 1021 + random() % 6) * PageBytes;
        const Addr paddr = frame + random() % PageBytes;
        const unsigned *record = table.find(paddr);
        ASSERT_EQ(record != nullptr, map.count(frame) > 0) << step;
        if (step % 3 == 0) {
            table.erase(paddr);
            map.erase(frame);
        } else {
            ASSERT_EQ(table.obtain(paddr) += step, map[frame] += step);
        }
        ASSERT_EQ(table.size(), map.size());
    }
}

TEST(TableAllocator, AlignsATableToALineAndALargeOneToAHugePage)
{
    using Table = std::vector<char, TableAllocator<char>>;
    EXPECT_EQ(reinterpret_cast<Addr>(Table(100).data()) % LineBytes, 0U);
    EXPECT_EQ(reinterpret_cast<Addr>(Table(1 << 20).data()) % (2 << 20), 0U);
}

TEST(TagMemory, KeepsTagsAsAFrameBecomesUniformAndMixed)
{
    TagMemory tags;
    tags.addFrame(0);
    std::vector<unsigned> wanted(PageBytes / GranuleBytes);
    const auto granuleAt = [](unsigned number, unsigned tag) {
        Access access;
        access.pieces[0] = {Addr{number} * GranuleBytes, GranuleBytes, true};
        access.pointer = Pointer(access.pieces[0].paddr).withTag(makeTag(tag));
        access.newTag = makeTag(tag);
        return access;
    };
    const auto tagRange = [&](unsigned first, unsigned end, unsigned tag) {
        for (unsigned number = first; number < end; ++number)
            tags.store(granuleAt(number, wanted[number] = tag));
        for (unsigned number = 0; number < wanted.size(); ++number) {
            const unsigned right = wanted[number];
            ASSERT_EQ(valueOf(tags.load(granuleAt(number, 0))), right);
            ASSERT_FALSE(tags.check(granuleAt(number, right)));
            ASSERT_TRUE(tags.check(granuleAt(number, right ^ 1)));
        }
    };
    tagRange(0, 256, 5);
    tagRange(1, 256, 7);
    tagRange(0, 256, 7);
    tagRange(255, 256, 2);
    tagRange(100, 101, 0);
}

} // namespace

} // namespace mtesim::model
