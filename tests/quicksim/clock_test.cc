#include "quicksim/timing/clock.hh"

#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <random>

#include "quicksim/timing/resources.hh"
#include "quicksim/timing/ring.hh"

namespace mtesim::quick
{

namespace
{

TEST(Clock, RunsEventsByCycleAndThenInTheOrderInWhichTheyWereSet)
{
    Clock clock{1};
    std::mt19937 random(1);
    std::vector<std::pair<Cycle, unsigned>> set, ran;
    const std::function<void()> setOne = [&] {
        // Multiples of 128 make near and distant events fall due together.
        const Cycle delay = random() % 20 * 128 + random() % 2;
        const unsigned number = set.size();
        set.emplace_back(clock.now() + delay, number);
        clock.after(delay, [&, number] {
            ran.emplace_back(clock.now(), number);
            if (set.size() < 5000)
                setOne();
        });
    };
    for (unsigned i = 0; i < 100; ++i)
        setOne();
    clock.settle();
    std::sort(set.begin(), set.end());
    EXPECT_EQ(ran, set);
    EXPECT_EQ(clock.nextEvent(), Never);
}

TEST(Clock, RunsAnEventInItsCycleAndNoSooner)
{
    for (const Cycle delay : {1, 63, 64, 1023, 1024, 1025, 100000}) {
        Clock clock{1};
        clock.advanceTo(1000);
        bool ran = false;
        clock.after(0, [&] { clock.after(delay, [&] { ran = true; }); });
        clock.advanceTo(1000 + delay - 1);
        EXPECT_FALSE(ran);
        EXPECT_EQ(clock.nextEvent(), 1000 + delay);
        clock.advanceTo(1000 + delay);
        EXPECT_TRUE(ran);
    }
}

TEST(Clock, DestroysEachActionOnceWhetherItRanOrNot)
{
    const auto shared = std::make_shared<int>();
    {
        Clock clock{1};
        for (const Cycle delay : {1, 5, 5000})
            clock.after(delay, [shared] {});
        clock.advanceTo(1);
        EXPECT_EQ(shared.use_count(), 3);
    }
    EXPECT_EQ(shared.use_count(), 1);
}

TEST(Fifo, KeepsItsOrderAsItGrows)
{
    Fifo<unsigned> fifo;
    unsigned pushed = 0, popped = 0;
    while (pushed < 200) {
        fifo.push(pushed++);
        fifo.push(pushed++);
        EXPECT_EQ(fifo.front(), popped++);
        fifo.pop();
        EXPECT_EQ(fifo.size(), pushed - popped);
    }
}

TEST(Resources, CoverOnlyWhatEveryKindCovers)
{
    Resources free(Resources::RobEntry, 2);
    free += {Resources::VectorRegister, 1000};
    Resources wanted = Resources::RobEntry;
    wanted += Resources::VectorRegister;
    EXPECT_FALSE(free.cover(Resources::IntegerRegister));
    free -= wanted;
    EXPECT_TRUE(free.cover(wanted));
    free -= wanted;
    EXPECT_FALSE(free.cover(wanted));
    EXPECT_TRUE(free.cover({Resources::VectorRegister, 998}));
    EXPECT_FALSE(free.cover({Resources::VectorRegister, 999}));
}

} // namespace

} // namespace mtesim::quick
