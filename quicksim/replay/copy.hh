#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "quicksim/sampling/playback.hh"

namespace mtesim::quick
{

/** Events so far, or between two moments. */
struct Tally
{
    /** The cycles leave out the time in which the core idled for the kernel.
     */
    double cycles = 0, l2Misses = 0, l3Misses = 0;
    /** In the order of forEachCounter(). */
    std::vector<double> counters;

    static Tally of(const model::Counters &counters);
    /** Add a multiple of another tally. */
    void add(const Tally &other, double times = 1);
    Tally since(const Tally &earlier) const;
};

/** One process of a rate run, which plays recorded windows on its own core. */
class Copy
{
  public:
    Copy(Context &context, Processor &processor, const DecodedCode &code,
         unsigned core);

    /** Go to the start of a window. Its one slice must not be empty. */
    void play(std::shared_ptr<const Window> next);
    /**
     * Go back to the start of the window. Each of its misses is repeated at
     * the same place, so that it makes the same traffic again.
     */
    void rewind();

    const Slice &slice() const { return window->slices.front(); }
    std::uint32_t fed() const { return at.fed; }
    bool hasMore() const { return window && at.fed < slice().instructions; }
    /** Give the core some instructions, but stop after so many of the slice.
     */
    void feed(std::uint32_t limit);

    void note(Hierarchy::Miss miss);
    /** L2 misses a cycle, since the start of the window. */
    double missRate() const
    {
        return static_cast<double>(misses.size()) /
               static_cast<double>(context.clock.now() - started + 1);
    }
    Tally soFar() const;

    const unsigned core;
    Playback playback;

  private:
    /** A miss, and how much of the slice had been fed by then. */
    struct Noted
    {
        Hierarchy::Miss miss;
        std::uint32_t fed;
    };

    void start();

    Context &context;
    Processor &processor;
    /** How far feeding may have got past an instruction that then misses. */
    const std::uint32_t runAhead;
    std::shared_ptr<const Window> window;
    Playback::Position at;
    Cycle started = 0;
    /** Those of the first pass through the window. */
    std::vector<Noted> misses;
    /** In a later pass, how many of them have been repeated. */
    std::optional<std::size_t> repeated;
    std::uint64_t l2Misses = 0, l3Misses = 0, earlierFaults = 0;
};

} // namespace mtesim::quick
