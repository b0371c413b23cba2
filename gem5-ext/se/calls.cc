#include "se/calls.hh"

#include <set>

#include "arch/arm/regs/int.hh"
#include "isa/debug_flags.hh"
#include "se/host_ties.hh"

namespace gem5::mte
{

namespace
{

CallTable
allCalls()
{
    CallTable all;
    for (CallTable part :
         {memoryCalls(), signalCalls(), threadCalls(), waitCalls(),
          transferCalls(), descriptorCalls(), pathCalls(), stockCalls()})
        all.merge(part);
    return all;
}

} // namespace

void
dispatchCall(Kernel &kernel, Thread &thread, ThreadContext &tc)
{
    static const CallTable calls = allCalls();

    const std::uint64_t number = tc.getReg(ArmISA::int_reg::X8);
    Call call{kernel, thread, tc, kernel.userMemory(thread), {}};
    for (unsigned i = 0; i < call.args.size(); ++i)
        call.args[i] = tc.getReg(ArmISA::intRegClass[i]);

    const auto handler = calls.find(number);
    if (kernel.params.checkpointing) {
        const std::string tie =
            handler == calls.end()
                ? csprintf("it makes system call %d", number)
                : tieToHost(call, handler->second.name);
        if (!tie.empty())
            return kernel.refuse(thread, tie);
    }

    notePath(call, number);
    Result result = -ENOSYS;
    if (handler != calls.end()) {
        result = handler->second.run(call);
        DPRINTFS(MteLinux, &kernel.process,
                 "Thread %d: %s(%#x, %#x, %#x, %#x) = %s\n", thread.id.tid,
                 handler->second.name, call.args[0], call.args[1],
                 call.args[2], call.args[3],
                 result ? std::to_string(*result) : "...");
    } else {
        static std::set<std::uint64_t> reported;
        if (reported.insert(number).second)
            warn("System call %d is not emulated, and gives ENOSYS.", number);
    }
    if (result) {
        kernel.record.noteResult(number, *result);
        tc.setReg(ArmISA::int_reg::X0, *result);
    }
}

} // namespace gem5::mte
