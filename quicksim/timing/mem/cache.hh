#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "quicksim/timing/clock.hh"
#include "quicksim/timing/mem/level.hh"
#include "quicksim/timing/mem/stride_prefetcher.hh"

namespace mtesim::quick
{

/**
 * A write-back, write-allocate cache with bounded, merged misses. Each level
 * keeps the lines that pass through it, and evicts without regard to others.
 */
class Cache final : public Level
{
  public:
    struct Params
    {
        unsigned kib, ways, mshrs;
        /** The latency added to a request from above, hit or miss. */
        Cycle latency;
        unsigned prefetchDegree;
        /** Whether the core writes its lines, or a cache above does. */
        bool firstLevel;
    };

    Cache(const Params &params, Clock &clock, Level &below);

    /** Serve a request at once, if the line is here with permission for it. */
    bool hit(const Request &request)
    {
        LruSets::Entry *line = lines.use(request.paddr / LineBytes);
        if (!line || (request.write && !takeForWriting(*line, request)))
            return false;
        if (line->prefetched) {
            line->prefetched = false;
            prefetchAhead(request);
        }
        return true;
    }

    /** Whether a read hits without triggering the prefetcher. */
    bool hitQuietly(Addr paddr)
    {
        const LruSets::Entry *line = lines.use(paddr / LineBytes);
        return line && !line->prefetched;
    }

    /** Serve a request that missed. It queues if every MSHR is busy. */
    void miss(const Request &request, Done done);

    /** A hint to the host, which changes nothing that is simulated. */
    void expect(Addr paddr) { lines.expect(paddr / LineBytes); }

    bool congested() const { return !stalled.empty(); }

    /** Call `done` now, or when a miss on this line has been filled. */
    void whenSettled(Addr line, Done done);

    void fetch(const Request &request, Done done) override;
    void warm(const Request &request) override;
    void writeBack(Addr line) override;

    enum class Holding : std::uint8_t
    {
        Nothing,
        Clean,
        Dirty,
    };

    Holding holding(Addr line);

    /** Make a line clean, or drop it. @return Whether it was dirty. */
    bool clean(Addr line, bool invalidate);

    /**
     * With several cores, whether another core has a copy of the request's
     * line. A write to a shared line is a miss.
     */
    std::function<bool(const Request &)> sharedWithOthers;

    /** Called for each access that trains the cache's own prefetcher. */
    std::function<void(const Request &)> observer;

  private:
    struct Waiter
    {
        Request request;
        Done done;
    };

    struct Miss
    {
        Request request;
        bool prefetch;
        std::vector<Waiter> waiters;
    };

    bool takeForWriting(LruSets::Entry &line, const Request &request)
    {
        if (!line.dirty && sharedWithOthers && sharedWithOthers(request))
            return false;
        // Only the L1 keeps the line dirty, and so will write it back.
        line.dirty = params.firstLevel;
        return true;
    }

    Miss *missOn(Addr line);
    /** @return False if it needs an MSHR, and none is free. */
    bool join(Waiter &waiter);
    Miss &startMiss(const Request &request, bool prefetch);
    void fill(unsigned entry);
    void allocate(LruSets::Entry line);

    void prefetchAhead(const Request &request);
    void issuePrefetches();

    const Params params;
    Clock &clock;
    Level &below;
    LruSets lines;

    std::vector<Miss> misses;
    /** The line and index of each busy MSHR, kept compact for searching. */
    std::vector<std::pair<Addr, unsigned>> busy;
    std::vector<unsigned> idle;
    std::deque<Waiter> arriving, stalled;
    std::vector<Waiter> served;

    StridePrefetcher prefetcher;
    std::deque<Request> prefetches;
};

} // namespace mtesim::quick
