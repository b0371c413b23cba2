#include "se/signal_frame.hh"

#include <cstddef>

namespace gem5::mte
{

namespace
{

constexpr std::uint64_t PstateTco = 1ULL << 25;
constexpr std::uint32_t FpsimdMagic = 0x46508001, EsrMagic = 0x45535201;

struct SigInfo
{
    std::int32_t number, error, code, padding;
    /** si_addr, or si_pid and si_uid. */
    std::uint64_t detail;
    std::uint8_t rest[104];
};

struct FpsimdRecord
{
    std::uint32_t magic, size, fpsr, fpcr;
    decltype(Registers::v) v;
};

struct EsrRecord
{
    std::uint32_t magic, size;
    std::uint64_t esr;
};

struct Context
{
    std::uint64_t flags, link;
    abi::SignalStack stack;
    std::uint64_t mask;
    std::uint8_t unused[128];

    std::uint64_t faultAddress;
    decltype(Registers::x) x;
    std::uint64_t sp, pc, pstate;
    alignas(16) FpsimdRecord fpsimd;
    EsrRecord esr;
    std::uint8_t reserved[4096 - sizeof(FpsimdRecord) - sizeof(EsrRecord)];
};

struct Frame
{
    SigInfo info;
    Context context;
    /** So that a backtrace can walk out of the handler. */
    std::uint64_t framePointer, linkRegister;
};

static_assert(sizeof(SigInfo) == 128 && sizeof(Context) == 4560 &&
              offsetof(Context, faultAddress) == 176);

std::uint64_t
detailOf(const HandlerCall &call)
{
    const auto &address = call.signal.address;
    if (!address)
        return call.pid;
    return model::signalAddress(*address, call.signal.tagFault.has_value(),
                                call.action.flags);
}

Frame
buildFrame(const Registers &regs, const Thread &thread,
           const HandlerCall &call)
{
    const Signal &signal = call.signal;
    Frame frame{};
    frame.info = {signal.number, 0, signal.code, 0, detailOf(call), {}};

    Context &context = frame.context;
    context.stack = thread.id.signalStack;
    context.mask = thread.id.signalMask;
    context.faultAddress = signal.address.value_or(model::Pointer()).address();
    context.x = regs.x;
    context.sp = regs.sp;
    context.pc = regs.pc;
    context.pstate =
        regs.nzcv | (thread.context.mte.checksOverridden ? PstateTco : 0);
    context.fpsimd = {FpsimdMagic, sizeof(FpsimdRecord), regs.fpsr, regs.fpcr,
                      regs.v};
    if (signal.esr)
        context.esr = {EsrMagic, sizeof(EsrRecord), signal.esr};

    frame.framePointer = regs.x[29];
    frame.linkRegister = regs.x[30];
    return frame;
}

} // namespace

bool
enterHandler(ThreadContext &tc, Thread &thread, const UserMemory &user,
             const HandlerCall &call)
{
    Registers regs = Registers::read(tc);
    const abi::SignalStack &alternate = thread.id.signalStack;
    const bool switch_stack = (call.action.flags & SA_ONSTACK) &&
                              alternate.size != 0 && !alternate.holds(regs.sp);
    const std::uint64_t top =
        switch_stack ? alternate.base + alternate.size : regs.sp;
    const std::uint64_t at = model::alignDown(top - sizeof(Frame), 16);
    if (!user.write(model::Pointer(at), buildFrame(regs, thread, call)))
        return false;

    regs.x[0] = call.signal.number;
    regs.x[1] = at + offsetof(Frame, info);
    regs.x[2] = at + offsetof(Frame, context);
    regs.x[29] = at + offsetof(Frame, framePointer);
    regs.x[30] = call.action.flags & abi::SaRestorer ? call.action.restorer
                                                     : call.trampoline;
    regs.sp = at;
    regs.pc = call.action.handler;
    regs.write(tc);
    thread.context.mte.checksOverridden = false;
    return true;
}

bool
leaveHandler(ThreadContext &tc, Thread &thread, const UserMemory &user)
{
    Registers regs = Registers::read(tc);
    const auto frame = user.read<Frame>(model::Pointer(regs.sp));
    if (!frame || regs.sp % 16 != 0 ||
        frame->context.fpsimd.magic != FpsimdMagic)
        return false;

    const Context &context = frame->context;
    regs.x = context.x;
    regs.sp = context.sp;
    regs.pc = context.pc;
    regs.nzcv = context.pstate;
    regs.fpsr = context.fpsimd.fpsr;
    regs.fpcr = context.fpsimd.fpcr;
    regs.v = context.fpsimd.v;
    regs.write(tc);
    thread.context.mte.checksOverridden = (context.pstate & PstateTco) != 0;
    thread.id.signalMask = context.mask & ~abi::Unblockable;
    return true;
}

} // namespace gem5::mte
