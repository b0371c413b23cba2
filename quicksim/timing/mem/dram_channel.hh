#pragma once

#include <array>
#include <vector>

#include "model/util/counters.hh"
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
        model::Counters &counters;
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
        /** For a read, the index of its callback in `readers`. */
        unsigned reader;
    };

    struct Bank
    {
        Addr openRow = NoRow;
        unsigned group = 0;
        Picoseconds activateAt = 0, columnAt = 0, prechargeAt = 0;
    };

    /** When a burst's commands could go. A row hit needs no activation. */
    struct Plan
    {
        Picoseconds activate, column;
    };

    /** The limits that the channel now puts on a burst to any bank. */
    struct Limits
    {
        Picoseconds now, activate;
        /** The end of the refresh interval in which `activate` falls. */
        Picoseconds intervalEnd;
        /** For a column in the last burst's bank group, and in another. */
        Picoseconds sameGroup, otherGroup;
    };

    Burst locate(Addr address) const;
    unsigned &writesLike(Addr address)
    {
        return writeCounts[address / LineBytes % writeCounts.size()];
    }
    bool queuedWrite(Addr address);
    Picoseconds now() const { return clock.now() * clock.periodPs; }
    Cycle cyclesUntil(Picoseconds time) const;

    void wake();
    void serveNext();
    void chooseDirection();
    Limits limits() const;
    Picoseconds avoidRefresh(Picoseconds activate, const Limits &limits) const;
    Plan plan(const Burst &burst, const Limits &limits) const;
    void perform(const Burst &burst, const Plan &when);
    /** Count the commands of a burst, which has its row open for a while. */
    void count(const Burst &burst, const Plan &when, Picoseconds open_until);

    const DramStandard &timing;
    const Picoseconds extra;
    const Done progressed;
    Clock &clock;
    model::Counters &counters;

    std::vector<Burst> reads, writes;
    /** The reads' callbacks, kept apart so that bursts are cheap to move. */
    std::vector<Done> readers;
    std::vector<unsigned> spareReaders;
    /** The queued writes by hash, which spares most bursts a search. */
    std::array<unsigned, 512> writeCounts{};
    bool awake = false, writing = false;
    unsigned writesInBatch = 0;

    std::vector<Bank> banks;
    unsigned openBanks = 0;
    /** For each rank, until when its active time has been counted. */
    std::vector<Picoseconds> activeUntil;
    /** The last four, the oldest first. */
    std::array<Picoseconds, 4> activations{LongAgo, LongAgo, LongAgo, LongAgo};
    Picoseconds lastColumn = LongAgo;
    unsigned lastGroup = 0;
    bool lastWrote = false;
};

} // namespace mtesim::quick
