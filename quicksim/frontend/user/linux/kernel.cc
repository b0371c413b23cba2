#include "quicksim/frontend/user/linux/kernel.hh"

#include <unistd.h>

#include <utility>

#include "quicksim/frontend/user/linux/calls.hh"

namespace mtesim::quick
{

namespace
{

/** Made in place of a call that we answer. */
constexpr std::uint64_t SysGetpid = 172;

const Handler *
handlerOf(std::uint64_t number)
{
    static const CallTable calls = [] {
        CallTable all;
        for (CallTable part : {memoryCalls(), threadCalls(), timeCalls(),
                               fileCalls(), pathCalls(), idCalls()})
            all.merge(part);
        return all;
    }();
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

model::GuestPaths::Names
namesIn(const Settings &settings)
{
    model::GuestPaths::Names names{settings.text("run.sysroot"),
                                   settings.text("run.executable"),
                                   settings.text("run.working_folder"),
                                   {}};
    for (unsigned i = 0; i < settings.count("run.mounts"); ++i)
        names.mounts.push_back(settings.text("run.mount" + std::to_string(i)));
    return names;
}

} // namespace

Kernel::Kernel(Context &context, Processor &processor, EndRun end_run)
    : context(context), end(std::move(end_run)),
      space(context, processor.memory.frameBytes(),
            [this] {
                end(Ending::killed(scheduler.current().pc,
                                   "out of memory; raise dram.size_mib"));
            }),
      scheduler(context, processor, end), signals(context),
      paths(namesIn(context.settings)),
      record(paths, context.settings.text("run.stdin_log")),
      streams{host::identityOf(0), host::identityOf(1), host::identityOf(2)}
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
    // Past the arguments and the environment is the auxiliary vector.
    Addr at = guest::reg(guest::Sp);
    for (at += 8 * (word(at) + 2); word(at) != 0;)
        at += 8;
    for (at += 8; word(at) != 0; at += 16) {
        if (word(at) == abi::AtHwcap2)
            guest::write(at + 8, (word(at + 8) & ~abi::Hwcap2Mte3) |
                                     model::mteCapabilities(context.settings));
        // The name that the emulator was given is at least as long.
        if (word(at) == abi::AtExecfn)
            guest::write(word(at + 8), paths.executable().c_str(),
                         paths.executable().size() + 1);
    }
}

std::optional<pid_t>
Kernel::hostIdOf(pid_t guest_id) const
{
    if (guest_id == abi::ProcessId)
        return getpid();
    for (const Thread &thread : scheduler.threads) {
        if (thread.state != Thread::Free && thread.guestTid == guest_id)
            return thread.tid;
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
    thread.unusual = true;

    // A signal comes first, and the call is made again after its handler.
    signals.enterKernel(thread);
    call.restarts = thread.raisedInBlock;
    const Handler *handler = handlerOf(call.number);
    call.mayBlock = !handler;
    if (!call.restarts) {
        context.trace(
            Topic::MteLinux, "CPU %u: %s(%#lx, %#lx, %#lx, %#lx)", thread.cpu,
            handler ? handler->name : std::to_string(call.number).c_str(),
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
        call.hostNumber = SysGetpid;
    loadRegisters(call, true);
}

void
Kernel::enterCall(Thread &thread)
{
    SystemCall &call = thread.call;
    loadRegisters(call, false);
    if (call.hostNumber == SysExit)
        return scheduler.exit(thread);
    if (thread.state == Thread::Waiting)
        scheduler.yield(thread, Processor::Demand::None);

    if (call.restarts) {
        guest::setReg(guest::Pc, thread.pc - InstructionBytes);
        thread.repair = {0, call.args[0], false};
    } else if (call.result) {
        thread.repair = {0, static_cast<std::uint64_t>(*call.result), false};
    }
    scheduler.callingHost(thread);
}

void
Kernel::leaveCall(Thread &thread, std::int64_t result)
{
    const Handler *handler = handlerOf(thread.call.number);
    restoreStack(thread.call);
    if (!thread.repair) {
        record.noteResult(thread.call.number, result);
        checkForLostInput(*this, thread.call, result);
        if (handler && handler->after)
            handler->after(*this, thread, result);
    }
    scheduler.calledHost();
}

} // namespace mtesim::quick
