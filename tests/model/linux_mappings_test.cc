#include <gtest/gtest.h>
#include <unistd.h>

#include "fixtures.hh"
#include "model/linux/mapping_rules.hh"

namespace mtesim::model
{

namespace
{

TEST(AreaMap, SplitsTheAreasThatAChangeCutsThrough)
{
    AreaMap<char> areas;
    areas.assign({10, 50}, 'a');
    areas.assign({20, 30}, 'b');
    areas.erase({35, 40});
    for (auto &[start, area] : areas.isolate({45, 60}))
        area.mapping = 'c';

    std::string seen;
    for (Addr at = 5; at < 55; at += 5)
        seen += areas.find(at) ? *areas.find(at) : '.';
    EXPECT_EQ(seen, ".aabba.ac.");
    EXPECT_EQ(areas.mappedUpTo({12, 50}), 35);
    EXPECT_EQ(areas.mappedUpTo({36, 50}), 36);
    EXPECT_TRUE(areas.isFree({35, 40}));
    EXPECT_FALSE(areas.isFree({35, 41}));
}

TEST(Mappings, OnlyAnonymousMemoryAndTmpfsFilesTakeTags)
{
    const auto taggable = [](std::uint64_t flags, int fd) {
        return mapsTaggableMemory({sys::mmap, {0, 1, 0, flags}}, fd);
    };
    const int memfd = memfd_create("test", 0);
    std::array<int, 2> ends{};
    ASSERT_EQ(pipe(ends.data()), 0);
    EXPECT_TRUE(taggable(MAP_ANONYMOUS, -1));
    EXPECT_TRUE(taggable(MAP_SHARED, memfd));
    EXPECT_FALSE(taggable(MAP_SHARED, ends[0]));
    EXPECT_FALSE(taggable(MAP_ANONYMOUS | MAP_HUGETLB, -1));
    for (const int fd : {memfd, ends[0], ends[1]})
        close(fd);
}

TEST(Mappings, AnyPermissionAllowsReading)
{
    EXPECT_TRUE(protectionPermits(PROT_WRITE, Intent::Read));
    EXPECT_TRUE(protectionPermits(PROT_EXEC, Intent::Read));
    EXPECT_FALSE(protectionPermits(PROT_NONE, Intent::Read));
    EXPECT_FALSE(protectionPermits(PROT_READ, Intent::Write));
}

TEST(Mappings, ArgumentsAreCheckedWithoutTheAddressTag)
{
    const std::uint64_t page = tagged(PageBytes, 7).bits();
    EXPECT_EQ(checkMprotect({sys::mprotect, {page, 1, abi::ProtMte}}), 0);
    EXPECT_EQ(checkMprotect({sys::mprotect, {page + 1, 1}}), -EINVAL);
    EXPECT_EQ(checkMprotect({sys::mprotect, {page, 1, 0x40}}), -EINVAL);
    EXPECT_EQ(checkMremap({sys::mremap, {page, 1, 1, MREMAP_MAYMOVE}}), 0);
    EXPECT_EQ(checkMremap({sys::mremap, {page, 1, 1, MREMAP_FIXED}}), -EINVAL);
    EXPECT_EQ(checkMmap({sys::mmap, {0, 0, 0, MAP_PRIVATE}}), -EINVAL);
    EXPECT_EQ(checkMmap({sys::mmap, {0, ~0ULL, 0, MAP_PRIVATE}}), -ENOMEM);
}

} // namespace

} // namespace mtesim::model
