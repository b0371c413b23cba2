#include <gtest/gtest.h>

#include "quicksim/sampling/history.hh"
#include "quicksim/sampling/schedule.hh"
#include "quicksim/sampling/thread_clocks.hh"

namespace mtesim::quick
{
namespace
{

Touch
touchOf(unsigned line, Touch::Use use = Touch::Read, unsigned core = 0)
{
    const Addr address = Addr{line} * LineBytes;
    return Touch::of(core, 0, Pointer(address), {address, 1, false}, use);
}

std::vector<Addr>
linesAfterCompacting(History history, std::size_t depth = 100)
{
    compact(history, depth);
    std::vector<Addr> lines;
    for (const Touch &touch : history)
        lines.push_back(touch.paddr() / LineBytes);
    return lines;
}

using Lines = std::vector<Addr>;

TEST(Touch, KeepsEveryFieldAtItsLimit)
{
    const Pointer pointer(0xfa00000ffffffff8);
    const Addr paddr = (Addr{256} << 30) - 8;
    const Touch touch =
        Touch::of(63, 0x1234, pointer, {paddr, 8, true}, Touch::Invalidate);
    EXPECT_EQ(touch.core(), 63U);
    EXPECT_EQ(touch.pointer().bits(), pointer.bits());
    EXPECT_EQ(touch.paddr(), paddr);
    EXPECT_TRUE(touch.tagged());
    EXPECT_EQ(touch.use(), Touch::Invalidate);
}

TEST(History, KeepsTheLastUseOfEachLine)
{
    EXPECT_EQ(linesAfterCompacting(
                  {touchOf(1), touchOf(2), touchOf(1), touchOf(300)}),
              (Lines{2, 1, 300}));
}

TEST(History, KeepsTheNewestLines)
{
    EXPECT_EQ(linesAfterCompacting(
                  {touchOf(1), touchOf(2), touchOf(3), touchOf(3)}, 2),
              (Lines{2, 3}));
}

TEST(History, AWriteSurvivesALaterReadButNotTheReverse)
{
    EXPECT_EQ(linesAfterCompacting(
                  {touchOf(1, Touch::Write), touchOf(2), touchOf(1)}),
              (Lines{1, 2, 1}));
    EXPECT_EQ(linesAfterCompacting(
                  {touchOf(1), touchOf(2), touchOf(1, Touch::Write)}),
              (Lines{2, 1}));
}

TEST(History, AnotherCoreSupersedesNothing)
{
    EXPECT_EQ(linesAfterCompacting({touchOf(1), touchOf(1, Touch::Write, 1)}),
              (Lines{1, 1}));
}

constexpr Cycle WindowLength = 1000;

/** Run a region, with each window numbered by where it opened. */
Schedule
scheduleOf(Cycle length, std::uint64_t seed = 1)
{
    Schedule schedule({WindowLength, 1024, seed}, 0);
    while (schedule.due() < length)
        schedule.add(schedule.due(), schedule.due() + WindowLength);
    return schedule;
}

TEST(Schedule, AShortRegionHasNoGaps)
{
    const Schedule schedule = scheduleOf(50 * WindowLength);
    EXPECT_TRUE(schedule.gapless());
    EXPECT_EQ(schedule.strata().size(), 50U);
}

TEST(Schedule, ALongRegionKeepsABoundedNumberOfWindows)
{
    for (const Cycle length : {1100000000U, 2000000000U, 4000000000U}) {
        const std::size_t count = scheduleOf(length).strata().size();
        EXPECT_GE(count, 512U);
        EXPECT_LE(count, 1024U + 64);
    }
}

TEST(Schedule, EachWindowIsAnywhereInItsStratum)
{
    const Schedule schedule = scheduleOf(2000000000);
    const auto &strata = schedule.strata();
    const Cycle period = strata[201].start - strata[200].start;
    std::array<unsigned, 4> quarters{};
    for (std::size_t i = 100; i < strata.size(); ++i) {
        ASSERT_EQ(strata[i].start, strata[i - 1].start + period);
        ++quarters.at((strata[i].window - strata[i].start) * 4 / period);
    }
    for (const unsigned count : quarters)
        EXPECT_NEAR(count, static_cast<double>(strata.size() - 100) / 4, 50);
}

TEST(ThreadClocks, ThePathGoesThroughTheThreadThatWasAwaited)
{
    ThreadClocks clocks(2);
    clocks.run(0, 100);
    clocks.visit(0, 1);
    clocks.start(1, 0);
    clocks.notePace(1, 10);
    clocks.visit(0, 2);
    clocks.visit(1, 2);
    clocks.run(0, 500);
    clocks.run(1, 200);
    clocks.wake(0, 1);
    EXPECT_EQ(clocks.timeOf(0), 2100);
    EXPECT_EQ(clocks.instructionsOnPathTo(0), 300U);
    const auto path = clocks.pathTo(0);
    ASSERT_EQ(path.size(), 2U);
    EXPECT_EQ(path[0].core, 1U);
    EXPECT_EQ(path[1].core, 0U);
}

TEST(ThreadClocks, AnEarlierWakerChangesNothing)
{
    ThreadClocks clocks(2);
    clocks.run(0, 500);
    clocks.run(1, 200);
    clocks.wake(0, 1);
    EXPECT_EQ(clocks.timeOf(0), 500);
    EXPECT_EQ(clocks.instructionsOnPathTo(0), 500U);
}

} // namespace
} // namespace mtesim::quick
