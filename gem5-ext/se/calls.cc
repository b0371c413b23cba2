#include "se/calls.hh"

#include "arch/arm/regs/int.hh"
#include "isa/debug_flags.hh"
#include "se/checkpoint_obstacles.hh"

namespace gem5::mte
{

namespace
{

/** Empty for a call that is not emulated. */
Handler
handlerOf(std::uint64_t number)
{
    static const CallTable calls = [] {
        CallTable all;
        for (CallTable part :
             {memoryCalls(), signalCalls(), threadCalls(), transferCalls(),
              descriptorCalls(), pathCalls(), stockCalls()})
            all.merge(part);
        return all;
    }();
    const auto found = calls.find(number);
    return found != calls.end() ? found->second
                                : Handler(model::sharedHandler(number));
}

} // namespace

void
dispatchCall(Kernel &kernel, Thread &thread, ThreadContext &tc)
{
    model::Arguments arguments{tc.getReg(ArmISA::int_reg::X8)};
    for (unsigned i = 0; i < arguments.args.size(); ++i)
        arguments.args[i] = tc.getReg(ArmISA::intRegClass[i]);
    const UserMemory user = kernel.userMemory(thread);
    const unsigned cpu = thread.cpu;
    Call call{{arguments, kernel, cpu, thread.task, thread.context.mte, user},
              kernel,
              thread,
              tc};

    const Handler handler = handlerOf(call.number);
    if (kernel.params.checkpointing) {
        const std::string obstacle =
            handler ? obstacleInCall(call)
                    : csprintf("it makes system call %d", call.number);
        if (!obstacle.empty())
            return kernel.kill(thread, obstacle);
    }

    notePath(call);
    Result result = -ENOSYS;
    if (handler) {
        result = handler(call);
        DPRINTFS(MteLinux, &kernel.process,
                 "Thread %d: %s(%#x, %#x, %#x, %#x) = %s\n", thread.task.tid,
                 sys::nameOf(call.number), call.args[0], call.args[1],
                 call.args[2], call.args[3],
                 result ? std::to_string(*result) : "...");
    } else {
        kernel.warnOnce("system call " + sys::nameOf(call.number) +
                        " is not emulated, and gives ENOSYS");
    }
    if (result) {
        kernel.record.noteResult(call.number, *result);
        tc.setReg(ArmISA::int_reg::X0, *result);
    }
}

} // namespace gem5::mte
