#pragma once

#include "model/tagstore/tag_store.hh"
#include "model/uarch/tlb.hh"

namespace mtesim::model
{

/**
 * One process's part of physical memory in a rate run, whose number of
 * processes is the setting `run.processes`. A process chooses its frames as it
 * would alone in `dram.size_mib`, and this class moves them into its part.
 * Each part is rotated differently, so that the same page of every copy does
 * not fall in the same cache set and DRAM bank.
 */
class MemoryShare
{
  public:
    /** For a process that is alone. Nothing moves. */
    MemoryShare() = default;

    MemoryShare(const Settings &settings, unsigned process)
        : bytes(bytesForOne(settings) / 8 * 7), base(process * bytes),
          rotation(spread(process) * (bytes / RunBytes) / (1ULL << 32) *
                   RunBytes)
    {}

    static bool isRateRun(const Settings &settings)
    {
        return settings.has("run.processes");
    }

    /** The size of the whole memory, which is a power of two. */
    static Addr totalBytes(const Settings &settings)
    {
        return bytesForOne(settings) * partsOf(settings);
    }

    /** The page tables that a core walks, out of those of all processes. */
    static Tlb::Tables tablesOf(const Settings &settings, unsigned core,
                                Tlb::Tables all)
    {
        if (!isRateRun(settings))
            return all;
        // An odd number of pages keeps like descriptors in different sets.
        const Addr pages = (all.bytes / partsOf(settings) / PageBytes - 1) | 1;
        return {all.base + core * pages * PageBytes, pages * PageBytes};
    }

    Addr operator()(Addr paddr) const
    {
        const Addr rotated = paddr + rotation;
        return base + (rotated < bytes ? rotated : rotated - bytes);
    }

    /** An eighth of memory is left for tags and page tables. */
    const Addr bytes = ~Addr{0};

  private:
    /** As in FrameOrder, the frames of one way of an L1 stay together. */
    static constexpr Addr RunBytes = 4 * Addr{PageBytes};

    static Addr bytesForOne(const Settings &settings)
    {
        return Addr{settings.count("dram.size_mib")} << 20;
    }

    static Addr partsOf(const Settings &settings)
    {
        Addr parts = 1;
        while (isRateRun(settings) && parts < settings.count("run.processes"))
            parts *= 2;
        return parts;
    }

    const Addr base = 0, rotation = 0;
};

} // namespace mtesim::model
