#pragma once

#include <vector>

#include "compat/atomic_loop.hh"
#include "isa/core.hh"
#include "isa/mmu.hh"
#include "mem/tag_controller.hh"
#include "params/MteAtomicCPU.hh"
#include "warming/cache_warmer.hh"

namespace gem5::mte
{

/**
 * The core that fast-forwards: all of MTE's rules, and none of its costs.
 *
 * While a CacheWarmer bypasses the caches, the core runs AtomicLoop's fast
 * loop, and a plain access goes straight to memory without a packet.
 */
class AtomicCPU : public AtomicLoop<AtomicCPU>
{
  public:
    using Mask = std::vector<bool>;

    explicit AtomicCPU(const MteAtomicCPUParams &params);

    Fault readMem(Addr vaddr, std::uint8_t *data, unsigned size,
                  Request::Flags flags, const Mask &mask) override;
    Fault writeMem(std::uint8_t *data, unsigned size, Addr vaddr,
                   Request::Flags flags, std::uint64_t *result,
                   const Mask &mask) override;

    /** Send one of the cache warmer's accesses through this core's L1s. */
    void send(Packet &pkt)
    {
        sendPacket(l1Port(pkt.req->isInstFetch()), &pkt);
    }

  protected:
    Tick sendPacket(RequestPort &port, const PacketPtr &pkt) override;

  private:
    friend AtomicLoop;

    bool bypassesCaches() const { return core.mte.cachesBypassed; }

    const std::uint8_t *codeLine(Addr paddr)
    {
        return warmer->record(cpuId(), paddr, AccessLog::Fetch);
    }

    void retired(const StaticInst &inst)
    {
        if (!inst.isMicroop() || inst.isLastMicroop())
            core.countInstruction();
    }

    /** Log an access and return its bytes. Null if a packet is needed. */
    std::uint8_t *direct(Addr vaddr, unsigned size, Request::Flags flags,
                         bool writes);

    Core core;
    const MMU &mmu;
    TagController &controller;
    CacheWarmer *const warmer;
};

} // namespace gem5::mte
