#pragma once

#include <vector>

#include "quicksim/sampling/legs.hh"
#include "quicksim/sampling/playback.hh"

namespace mtesim::quick
{

/** What a machine took for the measured part of one slice. */
struct Measurement
{
    Cycle cycles = 0;
    std::uint64_t instructions = 0;
    /** Of all cores, in the same cycles. */
    std::uint64_t allInstructions = 0;
    std::vector<std::uint64_t> counters;
    /** Kept only for the slice that `Replayer::time` is told to profile. */
    model::Profile::Cycles profile;
    /** Of the slice's legs, whether or not they are in the measured part. */
    struct
    {
        Cycle cycles = 0;
        std::uint64_t instructions = 0;
    } legs{};
};

/** Warms one machine with recorded histories, and times windows on it. */
class Replayer
{
  public:
    /** The table of code may grow between calls. */
    Replayer(const Settings &settings, const std::vector<CodeWord> &code);

    /** Outside a region nothing prefetches, as in a run that is not sampled.
     */
    void warm(const History &history, bool in_region);
    /**
     * Make the accesses of a window's lead-in with timing on, but with no
     * core. That trains the prefetchers, and whatever else depends on time.
     */
    void train(const Window &window);
    /** Bring a window's instructions into the caches. */
    void warmCode(const Window &window);

    struct Options
    {
        /** Measure the warm-up too, as when no gap precedes the window. */
        bool measuresAll = false;
        /** Measure until the last instruction has committed. */
        bool drains = false;
        std::size_t profiled = 0;
        std::vector<Leg> legs{};
    };

    /**
     * A slice is measured from the dispatch of one instruction to that of
     * another, so that the pipeline is full at both ends.
     * @return A measurement for each slice.
     */
    std::vector<Measurement> time(const Window &window,
                                  const Options &options);

    Context context;

  private:
    /** One end of a leg. */
    struct Mark
    {
        std::uint32_t at;
        /**
         * The path changes threads here. A wake-up follows the commit of all
         * that came before, so misses in flight belong to the earlier side.
         */
        bool drains;
    };

    /** A core's place in its slice. */
    struct Cursor
    {
        const Slice &slice;
        /** The number of instructions fed at which measuring starts. */
        std::uint32_t start;
        bool profiled;
        Playback::Position at{};
        bool measuring = false, finished = false;
        Measurement began{};
        /** The ends of its legs that are yet to be passed, last first. */
        std::vector<Mark> marks{};
    };

    /** Give a hungry core more instructions, or finish its measurement. */
    void serve(Cursor &cursor, const Options &options, Measurement &result);
    /** @return False if the core must drain before it passes the next. */
    bool passMarks(Cursor &cursor, Measurement &result) const;
    void feed(Cursor &cursor);
    Measurement soFar(const Cursor &cursor) const;

    Processor processor;
    DecodedCode code;
    Playback playback;
    std::uint64_t fedInAll = 0;
    /** Of the last window. This sets the pace of the next lead-in. */
    double cyclesAnInstruction = 1;
};

} // namespace mtesim::quick
