#include "quicksim/frontend/user/linux/kernel.hh"

#include <unistd.h>

#include <cstdio>
#include <utility>

#include "model/linux/auxiliary_vector.hh"
#include "model/linux/mte_control.hh"
#include "quicksim/frontend/user/linux/calls.hh"

namespace mtesim::quick
{

namespace
{

/** QEMU must make some call, so it makes this in place of one we answer. */
constexpr std::uint64_t HarmlessCall = sys::getpid;

void
answerByModel(Kernel &kernel, Thread &thread, SystemCall &call)
{
    call.result = kernel.apply(thread, model::sharedHandler(call.number));
}

/** Null for a call that is left entirely to QEMU. */
const Handler *
handlerOf(std::uint64_t number)
{
    static const CallTable calls = [] {
        CallTable all;
        for (CallTable part : {memoryCalls(), threadCalls(), fileCalls(),
                               pathCalls(), idCalls()})
            all.merge(part);
        return all;
    }();
    static const Handler Shared{answerByModel};
    if (model::sharedHandler(number))
        return &Shared;
    const auto found = calls.find(number);
    return found == calls.end() ? nullptr : &found->second;
}

/** Set the registers in which the program's call and the host's differ. */
void
loadRegisters(const SystemCall &call, bool for_host)
{
    if (call.number != call.hostNumber)
        guest::setReg(CallNumberRegister,
                      for_host ? call.hostNumber : call.number);
    for (unsigned i = 0; i < call.args.size(); ++i) {
        if (call.args[i] != call.hostArgs[i])
            guest::setReg(i, for_host ? call.hostArgs[i] : call.args[i]);
    }
}

model::EmulatedKernel::Options
optionsIn(const Settings &settings)
{
    model::GuestPaths::Names names{settings.text("run.sysroot"),
                                   settings.text("run.executable"),
                                   settings.text("run.working_folder"),
                                   {}};
    for (unsigned i = 0; i < settings.count("run.mounts"); ++i)
        names.mounts.push_back(settings.text("run.mount" + std::to_string(i)));
    return {names, settings.text("run.stdin_log"),
            std::stoull(settings.text("run.seed")),
            settings.count("run.cpus")};
}

/** A recording serves other machines, whose tag stores may reserve more. */
Addr
frameBytesFor(const Settings &settings, const Processor &processor)
{
    const Addr memory = Addr{settings.count("dram.size_mib")} << 20;
    return settings.has("run.recording") ? memory / 8 * 7
                                         : processor.memory.frameBytes();
}

} // namespace

Kernel::Kernel(Context &context, Processor &processor, EndRun end_run)
    : EmulatedKernel(context.settings, optionsIn(context.settings)),
      context(context), end(std::move(end_run)),
      space(context, frameBytesFor(context.settings, processor),
            [this] {
                end(Stop::after(Ending::outOfMemory(scheduler.current().pc)));
            }),
      scheduler(context, processor, *this, end), signals(context),
      streams{model::identityOf(0), model::identityOf(1), model::identityOf(2)}
{}

void
Kernel::startProgram()
{
    guest::interceptFatalSignals();
    close(static_cast<int>(context.settings.count("run.loaded_descriptor")));
    for (const guest::MappedFile &file : guest::mappedFiles())
        space.map({file.start, file.end},
                  {PROT_READ | PROT_WRITE, false, false});

    const auto word = [](Addr at) {
        return guest::read<std::uint64_t>(at).value_or(0);
    };
    for (const auto &[type, at] :
         model::locateAuxiliaryVector(guest::reg(guest::Sp), word)) {
        if (type == abi::AtHwcap2)
            guest::write(at, (word(at) & ~abi::Hwcap2Mte3) |
                                 model::mteCapabilities(settings));
        // The name that the emulator was given is at least as long.
        if (type == abi::AtExecfn)
            guest::write(word(at), paths.executable().c_str(),
                         paths.executable().size() + 1);
    }
}

std::uint64_t
Kernel::engineTime(std::int64_t nanoseconds) const
{
    const std::uint64_t period = context.clock.periodPs;
    return (nanoseconds * 1000 + period - 1) / period;
}

void
Kernel::sleep(unsigned cpu, const Wait &wait)
{
    scheduler.sleep(scheduler.threads.at(cpu), wait);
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
Kernel::printWarning(const std::string &message)
{
    dprintf(STDERR_FILENO, "mtesim: %s\n", message.c_str());
}

std::optional<pid_t>
Kernel::hostIdOf(pid_t guest_id) const
{
    if (guest_id == abi::ProcessId)
        return getpid();
    for (const Thread &thread : scheduler.threads) {
        if (thread.state != Thread::Free && thread.tid == guest_id)
            return thread.hostTid;
    }
    return std::nullopt;
}

void
Kernel::intercept(Thread &thread)
{
    SystemCall &call = thread.call = {};
    call.number = call.hostNumber = guest::reg(CallNumberRegister);
    for (unsigned i = 0; i < call.args.size(); ++i)
        call.args[i] = call.hostArgs[i] = guest::reg(i);
    thread.pc += InstructionBytes;
    thread.sent.reset();
    thread.exclusive.reset();
    thread.needsResume = true;

    // A signal comes first, and the call is made again after its handler.
    signals.enterKernel(thread);
    call.restarts = thread.raisedInBlock;
    const Handler *handler = handlerOf(call.number);
    call.mayBlock = !handler;
    if (!call.restarts) {
        context.trace(Topic::MteLinux, "CPU %u: %s(%#lx, %#lx, %#lx, %#lx)",
                      thread.cpu, sys::nameOf(call.number).c_str(),
                      call.args[0], call.args[1], call.args[2], call.args[3]);
        translateIds(*this, call);
        translatePaths(*this, thread, call);
        if (handler && handler->before && !call.result)
            handler->before(*this, thread, call);
        if (call.result)
            record.noteResult(call.number, *call.result);
    }
    thread.interrupted.reset();
    if (call.restarts || call.result || thread.state == Thread::Waiting)
        call.hostNumber = HarmlessCall;
    loadRegisters(call, true);
}

void
Kernel::enterCall(Thread &thread)
{
    SystemCall &call = thread.call;
    loadRegisters(call, false);
    if (call.hostNumber == sys::exit)
        return scheduler.exit(thread);
    if (thread.state == Thread::Waiting)
        scheduler.yield(thread, Processor::Demand::None);

    if (call.restarts) {
        guest::setReg(guest::Pc, thread.pc - InstructionBytes);
        thread.fixup = {0, call.args[0], false};
    } else if (call.result) {
        thread.fixup = {0, static_cast<std::uint64_t>(*call.result), false};
    }
    scheduler.callingHost(thread);
}

void
Kernel::leaveCall(Thread &thread, std::int64_t result)
{
    const Handler *handler = handlerOf(thread.call.number);
    restoreStack(thread.call);
    if (!thread.fixup) {
        record.noteResult(thread.call.number, result);
        checkForLostInput(*this, thread.call, result);
        if (handler && handler->after)
            handler->after(*this, thread, result);
    }
    scheduler.calledHost();
}

} // namespace mtesim::quick
