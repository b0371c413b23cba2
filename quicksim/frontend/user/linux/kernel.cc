#include "quicksim/frontend/user/linux/kernel.hh"

#include <unistd.h>

#include <cstdio>
#include <utility>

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
                               pathCalls(), clockCalls(), refusedCalls()})
            all.merge(part);
        return all;
    }();
    static const Handler Shared{answerByModel};
    if (const auto found = calls.find(number); found != calls.end())
        return &found->second;
    return model::sharedHandler(number) ? &Shared : nullptr;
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
            std::stoull(settings.text("run.seed")), settings.count("run.cpus"),
            settings.text("run.stack_mode")};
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
      scheduler(context, processor, *this, end), signals(context, proposals),
      streams{model::identityOf(0), model::identityOf(1), model::identityOf(2)}
{}

std::uint64_t
Kernel::engineTime(std::int64_t nanoseconds) const
{
    const std::uint64_t period = context.clock.periodPs;
    return (nanoseconds * 1000 + period - 1) / period;
}

void
Kernel::sleep(unsigned cpu, const Wait &wait)
{
    scheduler.sleep(static_cast<Thread &>(*runQueue.on(cpu)), wait);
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
    auto &thread = static_cast<Thread &>(task);
    if (scheduler.makeReady(thread) && scheduler.order)
        scheduler.order->moved(thread, scheduler.current().cpu);
}

std::vector<model::AreaView>
Kernel::areasIn(Range range) const
{
    std::vector<model::AreaView> views;
    for (const auto &[start, area] : space.mappings().overlapping(range)) {
        const AddressSpace::Mapping &mapping = area.mapping;
        // QEMU itself refuses to make a read-only file writable.
        views.push_back({{start, area.end},
                         mapping.protection,
                         mapping.tagged,
                         mapping.taggable,
                         mapping.shared != nullptr,
                         true,
                         mapping.file,
                         start + mapping.offset});
    }
    return views;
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
    // QEMU, too, learns of startChecks() first, in the program's first call.
    const bool tells_qemu = tagsStacks() && !std::exchange(toldQemu, true);
    call.restarts = thread.raisedInBlock || tells_qemu;
    const Handler *handler = handlerOf(call.number);
    call.mayBlock = !handler;
    if (!call.restarts) {
        context.trace(Topic::MteLinux, "CPU %u: %s(%#lx, %#lx, %#lx, %#lx)",
                      thread.cpu, sys::nameOf(call.number).c_str(),
                      call.args[0], call.args[1], call.args[2], call.args[3]);
        translatePaths(*this, thread, call);
        translateIds(*this, call);
        if (handler && handler->before && !call.result)
            handler->before(*this, thread, call);
        if (call.result)
            noteResult(call.number, *call.result);
    }
    thread.interrupted.reset();
    if (call.restarts || call.result || thread.state == Thread::Waiting)
        call.hostNumber = HarmlessCall;
    if (tells_qemu) {
        call.hostNumber = sys::prctl;
        call.hostArgs = {abi::PrSetTaggedAddrCtrl,
                         thread.taggedAddrCtrl &
                             ~(abi::PrMteSync | abi::PrMteAsync)};
    }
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
        noteResult(thread.call.number, result);
        checkForLostInput(*this, thread.call, result);
        if (handler && handler->after)
            handler->after(*this, thread, result);
        if (thread.call.resultOnSuccess && result >= 0)
            replaceResult(thread, *thread.call.resultOnSuccess);
    }
    scheduler.calledHost();
}

} // namespace mtesim::quick
