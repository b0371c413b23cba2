#pragma once

#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

#include "model/arch/address.hh"

namespace mtesim::model
{

/**
 * Where the cycles went. An instruction is charged for those since its core's
 * last commit, so a wait falls on the instruction that held up all the others.
 * It only observes: nothing in the model reads it.
 */
class Profile
{
  public:
    using Cycles = std::unordered_map<Addr, std::uint64_t>;

    explicit Profile(bool enabled) : enabled(enabled) {}

    void commit(unsigned core, Addr pc, Cycle now)
    {
        if (enabled)
            charge(core, pc, now);
    }

    /** The cycles by address so far. The time until the next commit is lost.
     */
    Cycles take()
    {
        lastCommit.clear();
        return std::exchange(cycles, {});
    }

  private:
    [[gnu::noinline]] void charge(unsigned core, Addr pc, Cycle now)
    {
        if (core >= lastCommit.size())
            lastCommit.resize(core + 1, now);
        if (const Cycle waited = now - std::exchange(lastCommit[core], now))
            cycles[pc] += waited;
    }

    const bool enabled;
    std::vector<Cycle> lastCommit;
    Cycles cycles;
};

} // namespace mtesim::model
