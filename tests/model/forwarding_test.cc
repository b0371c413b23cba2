#include "model/checks/forwarding.hh"

#include <gtest/gtest.h>

#include "fixtures.hh"

namespace mtesim::model
{
namespace
{

using Block = ForwardingBlock;

const std::vector<std::string> Rules{"forwarding.match_tags=true",
                                     "forwarding.across_tag_stores=false"};
const std::vector<std::string> Flaw{"forwarding.from_checked_stores=false",
                                    "forwarding.alias_bits=12"};

Block
judge(const std::vector<std::string> &keys, const Access &younger,
      const Access &older, Reporting handling = Reporting::Sync)
{
    return Forwarding(settings(keys))
        .judge({younger, handling}, {older, handling});
}

TEST(Forwarding, NeedsEqualPointerTags)
{
    const Access older = store(tagged(0x1000, 1));
    EXPECT_EQ(judge(Rules, load(tagged(0x1000, 1)), older), Block::None);
    EXPECT_EQ(judge(Rules, load(tagged(0x1007, 2)), older), Block::TagsDiffer);
    EXPECT_EQ(judge(Rules, load(tagged(0x1008, 2)), older), Block::None);
    EXPECT_EQ(judge({}, load(tagged(0x1000, 2)), older), Block::None);
}

TEST(Forwarding, DoesNotCrossATagStoreToTheSameGranule)
{
    const Access older = tagAccess(TagOp::Stg, tagged(0x1000, 1));
    EXPECT_EQ(judge(Rules, load(tagged(0x1008, 1)), older), Block::TagStore);
    EXPECT_EQ(judge(Rules, load(tagged(0x1010, 1)), older), Block::None);
    EXPECT_EQ(judge({}, load(tagged(0x1008, 1)), older), Block::None);
}

TEST(Forwarding, LdgWaitsForATagStoreOnEveryCore)
{
    const Access ldg = tagAccess(TagOp::Ldg, Pointer(0x1030));
    EXPECT_EQ(judge({}, ldg, tagAccess(TagOp::DcGva, Pointer(0x1000))),
              Block::TagStore);
    EXPECT_EQ(judge(Flaw, ldg, store(Pointer(0x1030))), Block::None);
}

TEST(Forwarding, TheFlawAlsoCatchesTheSamePageOffset)
{
    const Access older = store(tagged(0x1ffc, 1));
    EXPECT_EQ(judge(Flaw, load(tagged(0x1ffc, 1)), older),
              Block::CheckedStore);
    EXPECT_EQ(judge(Flaw, load(tagged(0x8000, 1)), older), Block::Alias);
    EXPECT_EQ(judge(Flaw, load(tagged(0x8004, 1)), older), Block::None);
}

TEST(Forwarding, TheFlawSparesUncheckedStores)
{
    const Pointer at = tagged(0x1000, 1);
    EXPECT_EQ(judge(Flaw, load(at), store(at), Reporting::None), Block::None);
}

TEST(Forwarding, AStoreSuppliesOnlyALoadThatItCovers)
{
    const Access older = store(Pointer(0x1000));
    EXPECT_TRUE(Forwarding::supplies(older, load(Pointer(0x1004), 4)));
    EXPECT_FALSE(Forwarding::supplies(older, load(Pointer(0x1004))));
    EXPECT_FALSE(Forwarding::supplies(older, load(Pointer(0xffc))));
    EXPECT_FALSE(Forwarding::supplies(tagAccess(TagOp::Stg, Pointer(0x1000)),
                                      load(Pointer(0x1000))));
}

} // namespace

} // namespace mtesim::model
