#pragma once

#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

#include "model/arch/address.hh"

namespace mtesim::model
{

/**
 * Where the cycles went. An instruction is charged the cycles since its core's
 * last commit, so a stall falls on the instruction at the head of the ROB.
 * The profile has no effect on timing.
 */
class Profile
{
  public:
    using Cycles = std::unordered_map<Addr, std::uint64_t>;

    explicit Profile(bool enabled) : enabled(enabled) {}

    bool isEnabled() const { return enabled; }

    void commit(unsigned core, Addr pc, Cycle now)
    {
        if (enabled)
            charge(core, pc, now);
    }

    /** Return the cycles by PC, and start again from the next commit. */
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
