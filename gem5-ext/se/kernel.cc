#include "se/kernel.hh"

#include <sys/mman.h>

#include <array>
#include <filesystem>

#include "arch/arm/regs/int.hh"
#include "compat/backing_store.hh"
#include "isa/debug_flags.hh"
#include "model/linux/signal_frame.hh"
#include "se/calls.hh"
#include "se/open_files.hh"
#include "se/program_image.hh"
#include "sim/core.hh"
#include "sim/mem_state.hh"
#include "sim/sim_exit.hh"

namespace gem5::mte
{

namespace
{

constexpr Addr CodePage = 0x7fffff8000;
constexpr std::array<std::uint32_t, 4> Code{
    abi::SigreturnCode[0], abi::SigreturnCode[1],
    0xd503201f, // nop: threads are parked here
    0xd4000001, // svc #0
};
constexpr Addr ParkingOffset = sizeof(abi::SigreturnCode);

model::EmulatedKernel::Options
optionsIn(const MteLinuxParams &params, System &system, bool has_one_cpu)
{
    std::string executable = params.guest_executable;
    if (executable.empty())
        executable = std::filesystem::canonical(
            system.threads[0]->getProcessPtr()->progName());
    return {{params.sysroot, executable, params.guest_cwd, params.mounts},
            params.stdin_log,
            params.seed,
            has_one_cpu ? 1 : static_cast<unsigned>(system.threads.size()),
            params.stack_mode};
}

std::optional<model::MemoryShare>
shareOf(const model::Settings &settings, std::optional<int> own_cpu)
{
    if (!own_cpu)
        return std::nullopt;
    return model::MemoryShare(settings, *own_cpu);
}

} // namespace

Kernel::Kernel(const MteLinuxParams &params, System &system,
               SEWorkload &workload,
               std::function<void(ThreadContext *)> stock_call,
               std::optional<int> own_cpu)
    : EmulatedKernel(params.mte->settings,
                     optionsIn(params, system, own_cpu.has_value())),
      params(params), mte(*params.mte),
      process(*system.threads[own_cpu.value_or(0)]->getProcessPtr()),
      stockCall(std::move(stock_call)), journal(params.journal),
      frames(workload, system.physProxy, mte,
             system.memSize() - mte.reservedBytes,
             shareOf(mte.settings, own_cpu)),
      mappedFiles(frames, journal), space(*process.pTable, frames, mte.tags),
      mmapCeiling(process.memState->getMmapEnd()),
      scheduler(system, own_cpu.value_or(0), mte, *this, signals,
                [this] { return codePage() + ParkingOffset; }),
      streams(params, process, record), privateFiles(params.private_folder),
      needs(paths, ""), costs(mte.settings, mte.counters)
{
    // With huge pages, each scattered frame would take megabytes of the host.
    madvise(physicalBytes(system), system.memSize(), MADV_NOHUGEPAGE);
}

void
Kernel::boot()
{
    frames.boot();
    scheduler.boot();
    adoptProgram(*this);
}

void
Kernel::transfer(Archive &archive)
{
    frames.transfer(archive, *process.system);
    const auto files = mappedFiles.transfer(archive);
    space.transfer(archive, mappedFiles);
    std::map<int, unsigned> taggable;
    for (const auto &[fd, file] : openTaggableFiles)
        taggable[fd] = file->id;
    archive(taggable);
    for (const auto &[fd, id] : taggable)
        openTaggableFiles[fd] = mappedFiles.withId(id);
    scheduler.transfer(archive);
    signals.transfer(archive);
    transferProcess(archive);

    // A window has a journal in place of the host's files.
    if (!params.records_windows && !journal.isReplaying()) {
        privateFiles.transfer(archive);
        OpenFiles(*this).transfer(archive);
        streams.transfer(archive);
    }
}

Addr
Kernel::codePage()
{
    if (!space.page(CodePage)) {
        space.map({CodePage, CodePage + model::PageBytes},
                  {PROT_READ | PROT_EXEC});
        frames.releaseReserve();
        space.touch(CodePage, Intent::Execute);
        const auto page = space.page(CodePage);
        fatal_if(!page, "The guest has run out of memory.");
        frames.memory.writeBlob(page->frame, Code.data(), sizeof(Code));
    }
    return CodePage;
}

void
Kernel::systemCall(ThreadContext &tc)
{
    if (ending || !scheduler.threadOn(tc))
        return scheduler.park(tc);
    Thread &thread = *scheduler.threadOn(tc);
    if (thread.state == Thread::Ready) {
        if (held)
            return scheduler.park(tc);
        scheduler.load(thread);
        if (std::exchange(thread.owesSwitch, false) && isTimed())
            thread.owedCycles += costs.contextSwitch();
    } else {
        enter(thread);
        if (isTimed())
            thread.owedCycles += costs.call(tc.getReg(ArmISA::int_reg::X8));
        // A signal comes first, and the call is made again after its handler.
        if (signals.deliverable(thread.signals))
            jump(tc, tc.pcState().instAddr() - abi::InstructionBytes);
        else
            dispatchCall(*this, thread, tc);
    }

    if (!ending && scheduler.deadlocked())
        end(thread, Ending::deadlocked(thread.registers.pc));
    leave(thread);
}

void
Kernel::exception(ThreadContext &tc, const Exception &cause)
{
    if (ending || !scheduler.threadOn(tc))
        return scheduler.park(tc);
    Thread &thread = *scheduler.threadOn(tc);
    const Addr pc = tc.pcState().instAddr();
    if (cause.kind == Exception::Exit || cause.kind == Exception::Fail) {
        const auto marker = cause.kind == Exception::Fail
                                ? model::Marker::Fail
                                : model::Marker::Exit;
        return end(thread,
                   Ending::byMarker(marker, tc.getReg(ArmISA::int_reg::X1)));
    }
    if (thread.state != Thread::Running)
        return kill(thread, "it unmapped the kernel's code page");
    enter(thread);

    using Outcome = AddressSpace::Outcome;
    Outcome outcome = Outcome::Denied;
    if (cause.kind == Exception::PageFault)
        outcome = space.touch(cause.pointer.address(), cause.intent);
    if (outcome == Outcome::OutOfMemory)
        return end(thread, Ending::outOfMemory(pc));

    if (outcome == Outcome::Resolved && isTimed())
        thread.owedCycles += costs.pageFault();
    if (outcome != Outcome::Resolved && cause.kind != Exception::Interrupt) {
        Exception reported = cause;
        if (cause.kind == Exception::SpAlignment)
            reported.pointer = model::Pointer(tc.getReg(ArmISA::int_reg::Sp0));
        if (cause.kind == Exception::TagCheck)
            ++mte.countersOf(tc.cpuId()).sync_tag_faults;
        signals.force(
            thread.signals,
            model::signalFor(reported, pc, outcome == Outcome::Denied));
    }
    leave(thread);
}

void
Kernel::noteAsyncFault(ThreadContext &tc, const Signal::TagFault &fault)
{
    Thread &thread = *scheduler.threadOn(tc);
    if (proposals.logs(fault, userMemory(thread),
                       mte.countersOf(tc.cpuId()))) {
        thread.context->mte.asyncFaultPending = thread.asyncFault.has_value();
        return;
    }
    if (thread.asyncFault)
        return;
    thread.asyncFault = fault;
    thread.context->interrupted |= proposals.interrupts();
    process.reschedule(thread.timerTick,
                       curTick() + engineTime(model::TimerTickNanoseconds),
                       true);
}

void
Kernel::enter(Thread &thread)
{
    if (std::exchange(thread.context->mte.asyncFaultPending, false))
        signalThread(thread,
                     proposals.signalFor(
                         std::exchange(thread.asyncFault, {}), nanoseconds(),
                         mte.countersOf(scheduler.tcOf(thread).cpuId())));
}

void
Kernel::leave(Thread &thread)
{
    if (!ending && journal.hasDiverged())
        return kill(thread, "it left the path that was recorded");
    deliverSignals(thread);
    if (!ending)
        scheduler.preemptIfDue(thread);
    if (!ending && held && thread.state == Thread::Running)
        scheduler.suspend(thread);
    if (!ending && thread.state == Thread::Running && thread.owedCycles > 0)
        scheduler.idle(thread, std::exchange(thread.owedCycles, 0));
}

void
Kernel::hold()
{
    held = true;
    if (Thread *thread = scheduler.threadOn(0U))
        thread->context->interrupted = true;
}

bool
Kernel::release()
{
    held = false;
    const Thread *thread = scheduler.threadOn(0U);
    if (ending || !thread || thread->state != Thread::Ready)
        return false;
    scheduler.tcOf(*thread).activate();
    return true;
}

void
Kernel::deliverSignals(Thread &thread)
{
    ThreadContext &tc = scheduler.tcOf(thread);
    thread.context->interrupted = false;
    while (!ending && thread.state == Thread::Running) {
        const auto signal = signals.take(thread.signals);
        if (!signal)
            return;
        const Addr pc = tc.pcState().instAddr();
        DPRINTFS(MteLinux, &process, "Thread %d: signal %d, code %d, at %#x\n",
                 thread.tid, signal->number, signal->code, pc);

        if (signals.action(signal->number).handler ==
            abi::SignalAction::Default)
            return end(thread, Ending::signalled(*signal, pc));
        if (!enterHandler(thread, *signal))
            return end(thread,
                       Ending::signalled(
                           {SIGSEGV, SI_KERNEL}, pc,
                           "no room on the stack for a signal handler"));
    }
}

bool
Kernel::enterHandler(Thread &thread, const Signal &signal)
{
    ThreadContext &tc = scheduler.tcOf(thread);
    Registers registers = readRegisters(tc);
    if (!model::pushSignalFrame(
            {registers, thread.context->mte, thread.signals,
             userMemory(thread), mte.hasSve},
            signal, signals.action(signal.number), codePage()))
        return false;
    writeRegisters(tc, registers);
    signals.beginHandler(thread.signals, signal.number);
    if (isTimed())
        thread.owedCycles += costs.signal();
    return true;
}

void
Kernel::returnFromHandler(Thread &thread)
{
    ThreadContext &tc = scheduler.tcOf(thread);
    Registers registers = readRegisters(tc);
    if (model::popSignalFrame({registers, thread.context->mte, thread.signals,
                               userMemory(thread)}))
        writeRegisters(tc, registers);
    else
        signals.force(thread.signals, {SIGSEGV, SI_KERNEL});
}

void
Kernel::signalThread(Thread &thread, const Signal &signal)
{
    if (!signals.send(thread.signals, signal))
        return;
    thread.context->interrupted = true;
    if (thread.state != Thread::Waiting)
        return;
    const Wait &wait = thread.wait;
    if (wait.timeLeft.bits())
        userMemory(thread).write(wait.timeLeft, wait.leftAt(nanoseconds()));
    scheduler.wake(thread, wait.interruptedBy(signals.action(signal.number)));
}

void
Kernel::signalProcess(const Signal &signal)
{
    for (Thread &thread : scheduler.threads) {
        if (thread.state != Thread::Free &&
            !thread.signals.blocks(signal.number))
            return signalThread(thread, signal);
    }
    signals.hold(signal);
}

std::int64_t
Kernel::nanoseconds() const
{
    return curTick() / sim_clock::as_int::ns;
}

std::uint64_t
Kernel::engineTime(std::int64_t nanoseconds) const
{
    return nanoseconds * sim_clock::as_int::ns;
}

void
Kernel::sleep(unsigned cpu, const Wait &wait)
{
    scheduler.sleep(*scheduler.threadOn(cpu), wait);
}

int
Kernel::wakeFutex(Addr futex, int count, std::uint32_t bitset)
{
    const auto waiters =
        model::waitersToWake(scheduler.threads, futex, count, bitset);
    for (Thread *waiter : waiters)
        scheduler.wake(*waiter, 0);
    return waiters.size();
}

void
Kernel::requeue(model::Task &task)
{
    scheduler.makeReady(static_cast<Thread &>(task));
}

std::vector<model::AreaView>
Kernel::areasIn(Range range) const
{
    std::vector<model::AreaView> views;
    for (const auto &[start, area] : space.mappings().overlapping(range)) {
        const Mapping &mapping = area.mapping;
        views.push_back({{start, area.end},
                         mapping.protection,
                         mapping.tagged,
                         mapping.taggable,
                         mapping.shared,
                         mapping.mayWrite,
                         mapping.name,
                         start + mapping.toOffset});
    }
    return views;
}

void
Kernel::printWarning(const std::string &message)
{
    warn("%s", message);
}

void
Kernel::kill(Thread &caller, const std::string &reason)
{
    end(caller,
        Ending::killed(scheduler.tcOf(caller).pcState().instAddr(), reason));
}

void
Kernel::end(Thread &caller, const Ending &how)
{
    ending = how;
    if (how.signal && how.signal->number == SIGILL && how.signal->address)
        ending->word =
            userMemory(caller).read<std::uint32_t>(model::Pointer(how.pc));
    space.writeBackFiles();
    // gem5's own words, by which its standard library knows the event.
    exitSimLoop("exiting with last active thread context", how.status);
    scheduler.park(scheduler.tcOf(caller));
}

} // namespace gem5::mte
