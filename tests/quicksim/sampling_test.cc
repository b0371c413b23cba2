#include <gtest/gtest.h>

#include "quicksim/sampling/history.hh"
#include "quicksim/sampling/legs.hh"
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

TEST(History, TheNewestMissesSurviveLaterUses)
{
    Touch miss = touchOf(1);
    miss.setMissed();
    EXPECT_EQ(linesAfterCompacting({miss, touchOf(2), touchOf(1)}),
              (Lines{1, 2, 1}));
    EXPECT_LT(linesAfterCompacting(History(100000, miss)).size(), 10000U);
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
    Schedule schedule({WindowLength, 512, seed}, 0);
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
        EXPECT_GE(count, 2 * 512U);
        EXPECT_LE(count, 3 * 512U);
    }
}

TEST(Schedule, EachWindowIsAnywhereInItsStratum)
{
    const Schedule schedule = scheduleOf(2000000000);
    const auto &strata = schedule.strata();
    std::array<unsigned, 4> quarters{};
    for (std::size_t i = 100; i + 1 < strata.size(); ++i) {
        const Cycle length = strata[i + 1].start - strata[i].start;
        ++quarters.at((strata[i].window - strata[i].start) * 4 / length);
    }
    for (const unsigned count : quarters)
        EXPECT_NEAR(count, static_cast<double>(strata.size() - 100) / 4, 50);
}

TEST(ThreadClocks, ThePathGoesThroughTheThreadThatWasAwaited)
{
    ThreadClocks clocks(2);
    clocks.run(0, 100);
    clocks.visit(0, 1, 0);
    clocks.start(1, 0);
    clocks.notePace(1, 10);
    clocks.visit(0, 2, 0);
    clocks.visit(1, 2, 0);
    clocks.run(0, 500);
    clocks.run(1, 200);
    clocks.wake(0, 1);
    EXPECT_EQ(clocks.timeOf(0), 2100);
    EXPECT_EQ(clocks.instructionsOnPathTo(0), 300U);
    const auto path = clocks.pathTo(0);
    ASSERT_EQ(path.size(), 2U);
    EXPECT_EQ(path[0].core, 0U);
    EXPECT_EQ(path[1].core, 1U);
    EXPECT_EQ(path[1].instructions, 200U);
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

TEST(Pace, ALastingChangeIsFollowedWithinThreeWindows)
{
    Pace pace;
    for (int i = 0; i < 20; ++i)
        pace.note(0.5);
    for (int i = 0; i < 3; ++i) {
        EXPECT_EQ(pace.unsure(), i > 0);
        pace.note(40);
    }
    EXPECT_DOUBLE_EQ(pace.mean(), 40);
    EXPECT_FALSE(pace.unsure());
}

TEST(Pace, PhasesThatComeAndGoAreAveraged)
{
    Pace pace;
    for (int i = 0; i < 200; ++i) {
        pace.note(i % 8 == 7 ? 4.5 : 0.5);
        EXPECT_NEAR(pace.mean(), 1, i < 40 ? 1 : 0.1);
    }
}

TEST(Legs, AWindowFollowsThePathIntoTheThreadThatIsWoken)
{
    Window window;
    window.warmUp = 400;
    window.slices.resize(2);
    window.slices[0].wanted = 1600;
    window.slices[0].instructions = 1000;
    window.slices[1].core = 1;
    window.slices[1].instructions = 5000;
    const auto legs =
        legsOf(window, {{1, 0, 0, 2.0, 1000}, {1, 1, 70, 4.0, 90000}});
    ASSERT_EQ(legs.size(), 2U);
    EXPECT_EQ(std::tuple(legs[0].core, legs[0].from, legs[0].to),
              std::tuple(0U, 400U, 1000U));
    EXPECT_EQ(std::tuple(legs[1].core, legs[1].from, legs[1].to),
              std::tuple(1U, 70U, 370U));
    EXPECT_TRUE(!legs[0].takesOver && legs[0].handsOver);
    EXPECT_TRUE(legs[1].takesOver && !legs[1].handsOver);
}

} // namespace
} // namespace mtesim::quick
