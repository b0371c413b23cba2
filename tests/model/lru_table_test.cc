#include "model/util/lru_table.hh"

#include <gtest/gtest.h>

#include <random>

#include "model/util/lru_sets.hh"

namespace mtesim::model
{
namespace
{

TEST(LruTable, KeepsTheSameKeysAsOneWideSet)
{
    for (const unsigned entries : {1, 2, 48}) {
        LruTable table(entries);
        LruSets set(entries, entries);
        std::mt19937 random(entries);
        for (unsigned step = 0; step < 20000; ++step) {
            // Multiples of 256 share few buckets.
            const std::uint64_t key = random() % (2 * entries + 1) * 256;
            const bool held = set.use(key);
            ASSERT_EQ(table.use(key), held) << entries << " " << step;
            if (!held) {
                table.insert(key);
                set.insert({key, false, false});
            }
        }
    }
}

} // namespace
} // namespace mtesim::model
