#pragma once

#include "arch/arm/mmu.hh"
#include "isa/mte_system.hh"
#include "params/MteMMU.hh"

namespace gem5::mte
{

/** Whether an address breaks the alignment that a request's flags ask for. */
bool misaligned(Addr vaddr, Request::Flags flags);

/** The permission that a request needs. */
Intent intentOf(BaseMMU::Mode mode, Request::Flags flags);

/**
 * Translates through the operating system's pages, in place of gem5's TLBs and
 * walkers, which know nothing of tagged memory. Faults go to the guest.
 * The model's TLB says how long it takes, and atomic translations warm that.
 */
class MMU : public ArmISA::MMU
{
  public:
    explicit MMU(const MteMMUParams &params)
        : ArmISA::MMU(params), mte(*params.mte)
    {}

    using ArmISA::MMU::translateAtomic;
    using ArmISA::MMU::translateFunctional;
    using ArmISA::MMU::translateTiming;

    void attach(const MteSystem::Addressing &core) { addressing = &core; }

    /** For a core that waits for the TLB itself, on loads and stores. */
    void delayOnlyFetches() { delaysData = false; }

    Fault translateAtomic(const RequestPtr &req, ThreadContext *tc,
                          Mode mode) override;
    void translateTiming(const RequestPtr &req, ThreadContext *tc,
                         Translation *translation, Mode mode) override;

    /** For an atomic core that has translated an address itself. */
    void warmTlb(Mode mode, Addr vaddr) const;

    /** The simulator's own accesses ignore the top byte and permissions. */
    Fault translateFunctional(const RequestPtr &req, ThreadContext *tc,
                              Mode mode) override;

  private:
    Fault resolve(Request &req, ThreadContext *tc, Mode mode) const;

    MteSystem &mte;
    const MteSystem::Addressing *addressing = nullptr;
    bool delaysData = true;
};

} // namespace gem5::mte
