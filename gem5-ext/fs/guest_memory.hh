#pragma once

#include <optional>
#include <string>

#include "fs/cpu_state.hh"
#include "isa/archive.hh"
#include "model/system/frame_types.hh"
#include "sim/system.hh"

namespace gem5::mte
{

/** A booted guest's RAM, which starts at address 0, and its page tables. */
class GuestMemory : private model::GuestRam::Caches
{
  public:
    GuestMemory(System &system, MteSystem &mte, Addr bytes);

    /** As OperatingSystem::page(). This takes no simulated time. */
    std::optional<Page> page(CpuState &cpu, Addr vaddr, bool unprivileged);

    /**
     * Walk the tables again for a page fault that is about to be taken.
     * @return The abort's status code. None if the access would now succeed.
     */
    std::optional<unsigned> statusOf(CpuState &cpu,
                                     const Exception &cause) const;

    /** Copy a file into RAM, before the first instruction. */
    void load(Addr paddr, const std::string &path) const;

    /** The frames that are not all zero, with their tags. */
    void transfer(Archive &archive);

    const model::GuestRam ram;
    model::FrameTypes frames;

  private:
    void read(Addr paddr, void *to, std::size_t bytes) override;
    void write(Addr paddr, const void *from, std::size_t bytes) override;

    System &system;
    MteSystem &mte;
};

} // namespace gem5::mte
