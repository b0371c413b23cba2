#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/logging.hh"
#include "cpu/base.hh"
#include "mem/page_table.hh"
#include "model/linux/auxiliary_vector.hh"
#include "model/linux/linux_abi.hh"
#include "sim/fd_array.hh"
#include "sim/process.hh"
#include "sim/se_workload.hh"

/**
 * @file
 * What our kernel assumes of gem5's syscall emulation, beyond its interface.
 */

namespace gem5::mte
{

/**
 * The lowest page table flag that is ours to use.
 *
 * Assumes that EmulationPageTable stores and checkpoints unknown flags as
 * they are, and that gem5's own flags are all below this one.
 */
constexpr std::uint16_t FirstFreePageFlag = 0x100;

static_assert((EmulationPageTable::Clobber | EmulationPageTable::Uncacheable |
               EmulationPageTable::ReadOnly) < FirstFreePageFlag,
              "gem5's page table flags have grown into ours.");

/**
 * The physical address below which the pool has handed out every frame.
 *
 * Assumes that the pool starts at address 0, and is never given a frame back.
 */
inline Addr
framesEnd(const SEWorkload &pool)
{
    return pool.memSize() - pool.freeMemSize();
}

/**
 * Take the next `count` frames from the pool. @return The first.
 *
 * Assumes that the pool hands out frames in order of address.
 */
inline Addr
takeFrames(SEWorkload &pool, Addr count)
{
    const Addr expected = framesEnd(pool);
    const Addr first = pool.allocPhysPages(static_cast<int>(count));
    fatal_if(first != expected,
             "mtesim assumes that gem5 hands out frames in order from 0.");
    return first;
}

/**
 * Tell gem5's own system calls of a chdir.
 *
 * Assumes that they resolve a relative path from these two members alone.
 */
inline void
setWorkingFolder(Process &process, const std::string &folder)
{
    process.tgtCwd = process.hostCwd = folder;
}

/**
 * Empties a process's table of descriptors for as long as this object lives.
 * gem5 would save the descriptors with the process, and a restore would open
 * each file again with its first flags, O_TRUNC included.
 *
 * Assumes that a restore of an empty table leaves the table as it was built.
 */
class HiddenDescriptors
{
  public:
    explicit HiddenDescriptors(Process &process) : fds(*process.fds)
    {
        for (int fd = 0; fd < fds.getSize(); ++fd) {
            entries.push_back(fds[fd]);
            fds.setFDEntry(fd, nullptr);
        }
    }

    ~HiddenDescriptors()
    {
        for (int fd = 0; fd < fds.getSize(); ++fd)
            fds.setFDEntry(fd, entries[fd]);
    }

    HiddenDescriptors(const HiddenDescriptors &) = delete;
    HiddenDescriptors &operator=(const HiddenDescriptors &) = delete;

  private:
    FDArray &fds;
    std::vector<std::shared_ptr<FDEntry>> entries;
};

/**
 * Make a CPU that has never run look suspended, so that it can be activated,
 * drained and switched like one that has.
 *
 * Assumes that a suspended CPU differs from a halted one only in its thread's
 * status and its power state.
 */
inline void
markSuspended(ThreadContext &tc)
{
    tc.setStatus(ThreadContext::Suspended);
    tc.getCpuPtr()->powerState->set(enums::PwrState::CLK_GATED);
}

/**
 * We amend the auxiliary vector after gem5 has written it.
 *
 * Assumes that gem5's loader writes the entries that we read or replace.
 */
inline void
checkAuxiliaryVector(const ::mtesim::model::AuxiliaryVector &auxv)
{
    using namespace ::mtesim::model::abi;
    const bool can_announce_mte =
        auxv.count(AtHwcap2) ? auxv.count(AtHwcap) && auxv.count(AtRandom)
                             : auxv.count(AtFlags) != 0;
    fatal_if(!can_announce_mte || !auxv.count(AtPhdr) || !auxv.count(AtPhnum),
             "gem5's auxiliary vector lacks an entry that mtesim assumes.");
}

} // namespace gem5::mte
