#pragma once

#include <algorithm>

#include "mem/packet.hh"
#include "sim/clocked_object.hh"

namespace gem5::mte
{

/**
 * The delay between a store-release and the stores before it. O3 sends a
 * release as soon as the older stores are answered, so this class delays the
 * release's own response, which in turn delays the next release.
 */
class ReleaseDelay
{
  public:
    ReleaseDelay(const ClockedObject &cpu, std::uint64_t cycles)
        : cpu(cpu), gap(cycles + WriteCycles)
    {}

    /** When to pass on to the LSQ a response that the L1 has just given. */
    Tick answerAt(const Packet &pkt)
    {
        if (!pkt.isWrite())
            return curTick();
        const Tick due =
            pkt.req->isRelease()
                ? std::max(curTick(), lastAnswer + cpu.cyclesToTicks(gap))
                : curTick();
        lastAnswer = std::max(lastAnswer, due);
        return due;
    }

  private:
    /** From when a store has its line until its store queue entry is free. */
    static constexpr std::uint64_t WriteCycles = 2;

    const ClockedObject &cpu;
    const Cycles gap;
    Tick lastAnswer = 0;
};

} // namespace gem5::mte
