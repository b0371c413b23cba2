#include "se/kernel.hh"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include "arch/arm/regs/int.hh"
#include "isa/debug_flags.hh"
#include "se/calls.hh"
#include "se/program_image.hh"
#include "se/signal_frame.hh"
#include "sim/core.hh"
#include "sim/fd_array.hh"
#include "sim/mem_state.hh"
#include "sim/sim_exit.hh"

namespace gem5::mte
{

namespace
{

constexpr Addr CodePage = 0x7fffff8000;
constexpr std::array<std::uint32_t, 4> Code{
    0xd2801168, // mov x8, #139 (rt_sigreturn)
    0xd4000001, // svc #0
    0xd503201f, // nop
    0xd4000001, // svc #0
};
constexpr Addr ParkingOffset = 2 * abi::InstructionBytes;

Ending
killed(Addr pc, const std::string &reason)
{
    return {128 + SIGKILL, Signal{SIGKILL, SI_KERNEL}, pc, reason};
}

model::GuestPaths::Names
namesIn(const MteLinuxParams &params, const Process &process)
{
    std::string executable = params.guest_executable;
    if (executable.empty())
        executable = std::filesystem::canonical(process.progName());
    return {params.sysroot, executable, params.guest_cwd, params.mounts};
}

} // namespace

Kernel::Kernel(const MteLinuxParams &params, System &system,
               SEWorkload &workload,
               std::function<void(ThreadContext *)> stock_call)
    : params(params), mte(*params.mte),
      process(*system.threads[0]->getProcessPtr()),
      stockCall(std::move(stock_call)),
      frames(workload, system.physProxy, mte,
             system.memSize() - mte.reservedBytes),
      space(*process.pTable, frames, mte.tags),
      heap{process.memState->getBrkPoint(), process.memState->getBrkPoint()},
      mmapCeiling(process.memState->getMmapEnd()),
      scheduler(system, mte, [this] { return codePage() + ParkingOffset; }),
      signals(scheduler), paths(namesIn(params, process)),
      record(paths, params.stdin_log), costs(mte.settings, mte.counters)
{
    for (Thread &thread : scheduler.threads) {
        timerTicks.emplace_back(
            [&context = thread.context] {
                context.interrupted |= context.mte.asyncFaultPending;
            },
            "timer tick");
    }
    // With huge pages, each scattered frame would take megabytes of the host.
    const auto store = system.getPhysMem().getBackingStore().at(0);
    madvise(store.pmem, store.range.size(), MADV_NOHUGEPAGE);
    process.fds->setFDEntry(1, std::make_shared<FileFDEntry>(
                                   params.stdout_fd, O_WRONLY, "stdout", 0));
}

void
Kernel::boot()
{
    frames.boot();
    scheduler.boot();
    christen(scheduler.threads.front());
    adoptProgram(*this);
}

void
Kernel::transfer(Archive &archive)
{
    frames.transfer(archive, *process.system);
    space.transfer(archive);
    scheduler.transfer(archive);
    signals.transfer(archive);
    archive(heap, record, heldOutput, threadsCreated, randomsUsed);
    for (Event &tick : timerTicks)
        archive.event(tick, process);
}

void
Kernel::releaseOutput()
{
    for (const auto &[fd, data] : std::exchange(heldOutput, {})) {
        for (std::size_t done = 0; done < data.size();) {
            const ssize_t count =
                write(hostDescriptor(process, fd), data.data() + done,
                      data.size() - done);
            if (count < 0)
                break;
            done += count;
        }
    }
}

void
Kernel::christen(Thread &thread)
{
    const int serial = threadsCreated++;
    thread.id.tid = process.tgid() + serial;
    thread.context.mte.randomStream = model::randomNumber(params.seed, serial);
    thread.context.mte.randomsUsed = 0;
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
    Thread &thread = scheduler.threadOf(tc);
    if (ending)
        return scheduler.park(thread);

    if (thread.state != Thread::Running) {
        if (!scheduler.resume(thread))
            return;
    } else {
        enter(thread);
        if (isTimed())
            thread.owedCycles += costs.call(tc.getReg(ArmISA::int_reg::X8));
        // A signal comes first, and the call is made again after its handler.
        if (signals.deliverable(thread))
            jump(tc, tc.pcState().instAddr() - abi::InstructionBytes);
        else
            dispatchCall(*this, thread, tc);
    }

    if (!ending && scheduler.deadlocked())
        end(thread, killed(thread.resumePc, "every thread waits for another"));
    leave(thread);
}

void
Kernel::exception(ThreadContext &tc, const Exception &cause)
{
    Thread &thread = scheduler.threadOf(tc);
    if (ending)
        return scheduler.park(thread);
    const Addr pc = tc.pcState().instAddr();
    if (thread.state != Thread::Running)
        return end(thread, killed(pc, "it unmapped the kernel's code page"));
    enter(thread);

    using Outcome = AddressSpace::Outcome;
    Outcome outcome = Outcome::Denied;
    if (cause.kind == Exception::PageFault)
        outcome = space.touch(cause.pointer.address(), cause.intent);
    if (outcome == Outcome::OutOfMemory)
        return end(thread, killed(pc, "out of memory; raise dram.size_mib"));

    if (outcome == Outcome::Resolved && isTimed())
        thread.owedCycles += costs.pageFault();
    if (outcome != Outcome::Resolved && cause.kind != Exception::Interrupt) {
        Exception reported = cause;
        if (cause.kind == Exception::SpAlignment)
            reported.pointer = model::Pointer(tc.getReg(ArmISA::int_reg::Sp0));
        if (cause.kind == Exception::TagCheck)
            ++mte.counters.sync_tag_faults;
        signals.force(thread,
                      signalFor(reported, pc, outcome == Outcome::Denied));
    }
    leave(thread);
}

void
Kernel::noteAsyncFault(ThreadContext &tc, const Signal::TagFault &fault)
{
    Thread &thread = scheduler.threadOf(tc);
    if (thread.id.asyncFault)
        return;
    thread.id.asyncFault = fault;
    process.reschedule(timerTicks[thread.cpu],
                       curTick() + sim_clock::as_int::ms, true);
}

void
Kernel::enter(Thread &thread)
{
    if (std::exchange(thread.context.mte.asyncFaultPending, false)) {
        signals.send(thread, {SIGSEGV, abi::SegvMteAsync, model::Pointer(), 0,
                              std::exchange(thread.id.asyncFault, {})});
    }
}

void
Kernel::leave(Thread &thread)
{
    deliverSignals(thread);
    if (!ending && thread.state == Thread::Running && thread.owedCycles > 0)
        scheduler.idle(thread, std::exchange(thread.owedCycles, 0));
}

void
Kernel::deliverSignals(Thread &thread)
{
    ThreadContext &tc = scheduler.tcOf(thread);
    thread.context.interrupted = false;
    while (!ending && thread.state == Thread::Running) {
        const auto signal = signals.take(thread);
        if (!signal)
            return;
        const Addr pc = tc.pcState().instAddr();
        DPRINTFS(MteLinux, &process, "Thread %d: signal %d, code %d, at %#x\n",
                 thread.id.tid, signal->number, signal->code, pc);

        const abi::SignalAction action = signals.action(signal->number);
        if (action.handler == abi::SignalAction::Default)
            return end(thread, {128 + signal->number, signal, pc});

        const int pid = process.tgid();
        if (!enterHandler(tc, thread, userMemory(thread),
                          {*signal, action, pid, codePage()})) {
            return end(thread, {128 + SIGSEGV, Signal{SIGSEGV, SI_KERNEL}, pc,
                                "no room on the stack for a signal handler"});
        }
        if (isTimed())
            thread.owedCycles += costs.signal();
        thread.id.signalMask |= action.mask;
        if (!(action.flags & SA_NODEFER))
            thread.id.signalMask |= abi::signalBit(signal->number);
        if (action.flags & SA_RESETHAND)
            signals.setAction(signal->number, {});
    }
}

void
Kernel::refuse(Thread &caller, const std::string &reason)
{
    end(caller, killed(scheduler.tcOf(caller).pcState().instAddr(), reason));
}

void
Kernel::end(Thread &caller, const Ending &how)
{
    ending = how;
    space.writeBackFiles();
    exitSimLoop("the program ended", how.status);
    scheduler.park(caller);
}

} // namespace gem5::mte
