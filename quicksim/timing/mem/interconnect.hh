#pragma once

#include <deque>
#include <unordered_map>
#include <vector>

#include "quicksim/timing/mem/cache.hh"

namespace mtesim::quick
{

/**
 * Keeps several cores' caches coherent, above the level that they share. A
 * line is dirty in one core or clean in any number, and requests for it take
 * turns. Whether a clean copy is the only one is found by looking.
 */
class Interconnect final : public Level
{
  public:
    /** `snoop_cycles` is the whole latency of a request that hits a snoop. */
    Interconnect(Clock &clock, Level &shared, Cycle snoop_cycles)
        : clock(clock), shared(shared), snoopCycles(snoop_cycles)
    {}

    void attach(unsigned core, Cache &cache);

    void fetch(const Request &request, Done done) override;
    void warm(const Request &request) override;
    void writeBack(Addr line) override { shared.writeBack(line); }

  private:
    struct Turn
    {
        Request request;
        Done done;
    };

    /** The most that any other core holds of the request's line. */
    Cache::Holding heldByOthers(const Request &request) const;
    bool involvesOthers(const Request &request) const;
    void start(Addr line);
    void finish(Addr line);
    void snoop(const Request &request);

    Clock &clock;
    Level &shared;
    const Cycle snoopCycles;
    std::vector<std::pair<unsigned, Cache *>> caches;
    /** The requests for each line. The first is being served. */
    std::unordered_map<Addr, std::deque<Turn>> turns;
};

} // namespace mtesim::quick
