#pragma once

#include <algorithm>

namespace mtesim::quick
{

/**
 * A thread's cycles an instruction, learnt from its windows. It follows a
 * lasting change of phase, but averages over phases that come and go. A pace
 * that jumped with those would make the windows' weights erratic.
 */
class Pace
{
  public:
    double mean() const { return average; }

    /** Whether the thread's next window should be timed. */
    bool unsure() const { return windows < Steady.memory || jump.windows > 0; }

    /** The thread may be about to do other work. */
    void doubt()
    {
        windows = 0;
        jump = {};
        habit = Steady;
    }

    /** A window of the thread's has run at this pace. */
    void note(double pace)
    {
        if (jump.windows > 0 && sideOf(pace, jump.from) != jump.side) {
            jump = {};
            habit = Erratic;
        }
        if (jump.windows == 0 && windows > 0)
            jump = {average, sideOf(pace, average)};
        if (jump.side != 0) {
            ++jump.windows;
            jump.sum += pace;
        }
        windows = std::min(windows + 1, habit.memory);
        average += (pace - average) / windows;
        if (jump.windows == habit.proof) {
            average = jump.sum / jump.windows;
            doubt();
            windows = Steady.memory;
        }
    }

  private:
    /** The windows that are averaged, and those that prove a new phase. */
    struct Habit
    {
        unsigned memory, proof;
    };

    /** A thread is erratic once it has jumped and come back. */
    static constexpr Habit Steady{4, 3}, Erratic{32, 8};

    /** 1 if a pace is far above the usual one, -1 if far below, or else 0. */
    static int sideOf(double pace, double usual)
    {
        constexpr double Far = 3;
        return pace > usual * Far ? 1 : pace < usual / Far ? -1 : 0;
    }

    /** The latest windows, if they were all far to one side of `from`. */
    struct Jump
    {
        double from = 0;
        int side = 0;
        unsigned windows = 0;
        double sum = 0;
    };

    double average = 1;
    unsigned windows = 0;
    Habit habit = Steady;
    Jump jump;
};

} // namespace mtesim::quick
