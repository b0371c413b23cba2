#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "fs/guest_memory.hh"
#include "model/system/findings.hh"

namespace gem5::mte
{

/**
 * Watches a booted guest, and changes nothing in it. The observer divides a
 * region among the processes, and keeps what the run's report needs.
 */
class Observer
{
  public:
    Observer(MteSystem &mte, GuestMemory &memory, Tick period,
             const std::string &folder);

    /** @name Events in a core @{ */
    void noteInstruction(unsigned cpu_id)
    {
        Work &work = cores[cpu_id];
        if (std::exchange(work.idle, false))
            ledger.switchTo(cpu_id, work.account);
        ++work.account->instructions;
    }
    void noteLevel(const CpuState &cpu);
    void noteSleep(const CpuState &cpu);
    /** The kernel writes SP_EL0. */
    void noteUserSp(const CpuState &cpu, model::Pointer value);
    /** A synchronous exception from user mode, which is kept only while the
     * guest is followed. */
    void noteUserException(CpuState &cpu, Addr pc, model::Syndrome syndrome);
    /** That exception has proved to be an abort. */
    void noteAbort(model::Syndrome syndrome, model::Pointer address);
    void noteAsyncFault();
    /** Init is running on this core. */
    void meetInit(const CpuState &cpu);
    /** @} */

    /** The physical address of an instruction, whose page is then kept. */
    Addr placeCode(CpuState &cpu, Addr pc);

    void noteSignOfLife() { lastSign = {curTick(), mte.instructions()}; }
    /** The ticks and the instructions since a program last ran. */
    std::pair<Tick, std::uint64_t> sinceSignOfLife() const;

    void beginRegion();
    void endRegion(model::Cycle cycles, std::uint64_t instructions);
    void finish(const model::HostChannels &channels, const std::string &cause,
                double host_seconds);

  private:
    struct Work
    {
        model::Processes::Current running;
        model::Account *account = nullptr;
        bool idle = true;
    };

    MteSystem &mte;
    GuestMemory &memory;
    model::Report report;
    model::Processes processes;
    model::Ledger ledger;
    std::vector<Work> cores;
    model::CodePages codePages;
    std::optional<model::UserFault> lastFault;
    std::pair<Tick, std::uint64_t> lastSign;
};

} // namespace gem5::mte
