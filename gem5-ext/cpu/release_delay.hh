#pragma once

#include <algorithm>

#include "mem/packet.hh"
#include "sim/clocked_object.hh"

namespace gem5::mte
{

/**
 * What ordering adds between two stores' writes. O3 sends a release as soon as
 * the stores before it are answered, so it is the release's own answer that is
 * held back, and with it the next release.
 */
class ReleaseDelay
{
  public:
    ReleaseDelay(const ClockedObject &cpu, std::uint64_t cycles)
        : cpu(cpu), gap(cycles + WriteCycles)
    {}

    /** When the queue is to have a response that the L1 has just given. */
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
    /** From a store's getting its line until its entry is free. */
    static constexpr std::uint64_t WriteCycles = 2;

    const ClockedObject &cpu;
    const Cycles gap;
    Tick lastAnswer = 0;
};

} // namespace gem5::mte
