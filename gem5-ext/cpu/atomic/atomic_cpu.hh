#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "cpu/simple/atomic.hh"
#include "isa/core.hh"
#include "mem/tag_controller.hh"
#include "params/MteAtomicCPU.hh"
#include "warming/cache_warmer.hh"

namespace gem5::mte
{

/**
 * The core that fast-forwards: all of MTE's rules, and none of its costs.
 *
 * While a CacheWarmer bypasses the caches, this takes shorter steps than
 * gem5's core: it keeps no statistics, makes no packet for a plain access, and
 * stays out of the event queue until something else is due. An operation still
 * takes one cycle.
 */
class AtomicCPU : public AtomicSimpleCPU
{
  public:
    using Mask = std::vector<bool>;

    explicit AtomicCPU(const MteAtomicCPUParams &params);

    void regProbeListeners() override;

    Fault readMem(Addr vaddr, std::uint8_t *data, unsigned size,
                  Request::Flags flags, const Mask &mask) override;
    Fault writeMem(std::uint8_t *data, unsigned size, Addr vaddr,
                   Request::Flags flags, std::uint64_t *result,
                   const Mask &mask) override;

    /** Make an access that no instruction asked for. */
    void send(Packet &pkt)
    {
        sendPacket(pkt.req->isInstFetch() ? icachePort : dcachePort, &pkt);
    }

    /** Another core has written to memory, which no cache will tell this. */
    void snoop(Packet &write);

  protected:
    Tick sendPacket(RequestPort &port, const PacketPtr &pkt) override;

  private:
    using Retired = std::pair<SimpleThread *, const StaticInstPtr>;

    void retired(const Retired &retired) { count(*retired.second); }
    void count(const StaticInst &inst);

    void sprint();
    void step();
    Fault fetch(SimpleThread &thread, PCStateBase &pc);

    /** Log an access and say where its bytes are, unless it needs a packet. */
    std::uint8_t *direct(Addr vaddr, unsigned size, Request::Flags flags,
                         bool writes);

    Core core;
    TagController &controller;
    CacheWarmer *const warmer;
    std::unique_ptr<ProbeListener> listener;

    /** The line last fetched from, until the kernel may have remapped it. */
    struct
    {
        Addr vaddr = 0;
        const std::uint8_t *bytes = nullptr;
    } code;
};

} // namespace gem5::mte
