#pragma once

#include <cstdint>

#include "model/util/counters.hh"
#include "model/util/settings.hh"

namespace mtesim::model
{

/**
 * No kernel code runs, so the time that it would take is a parameter. The core
 * idles for that long. Each function counts its cycles, and returns them.
 */
class KernelCosts
{
  public:
    KernelCosts(const Settings &settings, Counters &counters)
        : counters(counters), callCycles(settings.count("kernel.call_cycles")),
          mappingCycles(settings.count("kernel.mapping_cycles")),
          pageFaultCycles(settings.count("kernel.page_fault_cycles")),
          signalCycles(settings.count("kernel.signal_cycles"))
    {}

    unsigned call(std::uint64_t number) const
    {
        return spend(callCycles +
                     (changesMappings(number) ? mappingCycles : 0));
    }

    unsigned pageFault() const { return spend(pageFaultCycles); }

    /** Up to its handler. The return from that is a call. */
    unsigned signal() const { return spend(signalCycles); }

  private:
    static bool changesMappings(std::uint64_t number)
    {
        constexpr std::uint64_t Brk = 214, Munmap = 215, Mremap = 216,
                                Mmap = 222, Mprotect = 226, Madvise = 233;
        return number == Brk || number == Munmap || number == Mremap ||
               number == Mmap || number == Mprotect || number == Madvise;
    }

    unsigned spend(unsigned cycles) const
    {
        counters.kernel_cycles += cycles;
        return cycles;
    }

    Counters &counters;
    const unsigned callCycles, mappingCycles, pageFaultCycles, signalCycles;
};

} // namespace mtesim::model
