#pragma once

#include <array>
#include <vector>

#include "quicksim/timing/clock.hh"
#include "quicksim/timing/mem/dram_standards.hh"

namespace mtesim::quick
{

/**
 * One DRAM channel and its controller. It serves whichever request can go
 * first, and closes a row unless another request is waiting for it. Writes
 * are held back and sent in batches.
 */
class DramChannel
{
  public:
    static constexpr unsigned QueueEntries = 64;

    /** Consecutive runs of this many bytes go to different channels. */
    static constexpr unsigned StripeBytes = 256;

    struct Params
    {
        const DramStandard &standard;
        /** Added to every read, for the controller and the way there. */
        double extraNs;
        /** Called whenever a request leaves a queue. */
        Done progressed;
    };

    DramChannel(const Params &params, Clock &clock);

    /** Addresses are within the channel. Both accept even when it is full. */
    void read(Addr address, Done done);
    void write(Addr address);

    bool full() const
    {
        return reads.size() >= QueueEntries || writes.size() >= QueueEntries;
    }

  private:
    static constexpr Addr NoRow = ~Addr{0};
    static constexpr Picoseconds LongAgo = -(1LL << 40);

    struct Burst
    {
        Addr address, row;
        unsigned bank;
        Done done;
    };

    struct Bank
    {
        Addr openRow = NoRow;
        Picoseconds activateAt = 0, columnAt = 0, prechargeAt = 0;
    };

    /** When a burst's commands could go. A row hit needs no activation. */
    struct Plan
    {
        Picoseconds activate, column;
    };

    Burst locate(Addr address) const;
    bool queuedWrite(Addr address) const;
    Picoseconds now() const { return clock.now() * clock.periodPs; }
    Cycle cyclesUntil(Picoseconds time) const;

    void wake();
    void serveNext();
    void chooseDirection();
    Plan plan(const Burst &burst) const;
    void perform(const Burst &burst, const Plan &when);

    const DramStandard &timing;
    const Picoseconds extra;
    const Done progressed;
    Clock &clock;

    std::vector<Burst> reads, writes;
    bool awake = false, writing = false;
    unsigned writesInBatch = 0;

    std::vector<Bank> banks;
    /** The last four, the oldest first. */
    std::array<Picoseconds, 4> activations{LongAgo, LongAgo, LongAgo, LongAgo};
    Picoseconds lastColumn = LongAgo;
    unsigned lastGroup = 0;
    bool lastWrote = false;
};

} // namespace mtesim::quick
