#include "model/linux/extents.hh"

#include <gtest/gtest.h>

#include <random>
#include <string>

namespace mtesim::model
{
namespace
{

TEST(Extents, FindTheRoomThatASearchOfEveryAddressWould)
{
    constexpr Addr Size = 200;
    std::minstd_rand random(1); // NOLINT(cert-*): the cases must not vary.
    Extents extents;
    std::string used(2 * Size, '.');
    for (int step = 0; step < 5000; ++step) {
        const Addr start = 20 + random() % Size, size = 1 + random() % 12;
        const bool adds = random() % 3 != 0;
        used.replace(start, size, size, adds ? '#' : '.');
        if (adds)
            extents.add(start, start + size);
        else
            extents.remove(start, start + size);

        const std::string room(1 + random() % 8, '.');
        const Addr from = 20 + random() % Size;
        ASSERT_EQ(extents.lowestRoom(room.size(), from),
                  used.find(room, from));
        ASSERT_EQ(extents.highestRoom(room.size(), from),
                  used.rfind(room, from - room.size()) + room.size());
    }
}

} // namespace

} // namespace mtesim::model
