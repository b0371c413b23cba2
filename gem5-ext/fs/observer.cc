#include "fs/observer.hh"

namespace gem5::mte
{

Observer::Observer(MteSystem &mte, GuestMemory &memory, Tick period,
                   const std::string &folder)
    : mte(mte), memory(memory), report(folder),
      ledger(mte.coreCounters, mte.counters,
             [period] { return curTick() / period; }),
      cores(mte.coreCounters.size(), {{}, &ledger.of({})})
{}

void
Observer::noteLevel(const CpuState &cpu)
{
    Work &work = cores[cpu.id];
    work.account = &ledger.of({work.running.process, cpu.controls.level != 0});
    if (!work.idle)
        ledger.switchTo(cpu.id, work.account);
}

void
Observer::noteSleep(const CpuState &cpu)
{
    cores[cpu.id].idle = true;
    ledger.switchTo(cpu.id, nullptr);
}

void
Observer::noteUserSp(const CpuState &cpu, model::Pointer value)
{
    model::Processes::Current &running = cores[cpu.id].running;
    processes.noteStackPointer(memory.ram, cpu.translations.pageTables(),
                               value, running);
    noteLevel(cpu);
    if (!value.isUpper() && running.process != model::Processes::Init)
        noteSignOfLife();
}

void
Observer::noteUserException(CpuState &cpu, Addr pc, model::Syndrome syndrome)
{
    if (mte.warming && !syndrome.isSystemCall() && !cpu.registers.tfsre0)
        lastFault = {pc, placeCode(cpu, pc), syndrome};
}

void
Observer::noteAbort(model::Syndrome syndrome, model::Pointer address)
{
    if (!mte.warming || !lastFault || lastFault->asynchronous)
        return;
    lastFault->syndrome = syndrome;
    lastFault->address = address;
}

void
Observer::noteAsyncFault()
{
    lastFault.emplace().asynchronous = true;
}

void
Observer::meetInit(const CpuState &cpu)
{
    processes.meetInit(memory.ram, cpu.translations.pageTables(),
                       cores[cpu.id].running);
}

Addr
Observer::placeCode(CpuState &cpu, Addr pc)
{
    const auto *page = cpu.translations.find(memory.ram, model::Pointer(pc));
    if (!page)
        return 0;
    const Addr paddr = page->frame + pc % model::PageBytes;
    if (!codePages.has(pc, paddr))
        codePages.note(memory.ram, pc, paddr);
    return paddr;
}

std::pair<Tick, std::uint64_t>
Observer::sinceSignOfLife() const
{
    return {curTick() - lastSign.first, mte.instructions() - lastSign.second};
}

void
Observer::beginRegion()
{
    ledger.setCharging(true);
    for (unsigned id = 0; id < cores.size(); ++id)
        mte.countersOf(id) = {};
    ledger.take();
}

void
Observer::endRegion(model::Cycle cycles, std::uint64_t instructions)
{
    model::Accounts accounts = ledger.take();
    ledger.setCharging(false);
    for (auto &[owner, account] : accounts)
        account.timedInstructions = account.instructions;
    report.put({cycles, instructions, mte.counters, mte.takeProfile()});
    putAccounts(report, accounts, processes);
}

void
Observer::finish(const model::HostChannels &channels, const std::string &cause,
                 double host_seconds)
{
    codePages.putIn(report);
    if (lastFault)
        lastFault->putIn(report);
    report.put("pages_tagged", memory.frames.pagesTagged());
    putEnding(report, channels);
    report.finish(cause, host_seconds);
}

} // namespace gem5::mte
