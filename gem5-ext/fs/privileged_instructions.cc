#include "fs/privileged_instructions.hh"

#include <memory>

#include "fs/booted_linux.hh"
#include "fs/system_registers.hh"
#include "isa/system_instructions.hh"

namespace gem5::mte
{

namespace
{

/**
 * An instruction whose work is done as a trap: everything older has reached
 * the caches, and everything younger is squashed. The thread may then sleep.
 */
class TrappingOp : public Instruction
{
  public:
    using Action = void (BootedLinux::*)(ThreadContext &);

    TrappingOp(const char *mnemonic, const Encoding &encoding,
               BootedLinux &kernel, Action action, bool privileged)
        : Instruction(mnemonic, encoding, No_OpClass), kernel(kernel),
          action(action), privileged(privileged)
    {}

    Fault execute(ExecContext *, trace::InstRecord *) const override
    {
        if (privileged && !core.inKernel())
            return core.mte.fault({Exception::Undefined});
        return std::make_shared<Trapped>(*this);
    }

  private:
    struct Trapped : FaultBase
    {
        explicit Trapped(const TrappingOp &op) : op(op) {}

        FaultName name() const override { return mnemonicOf(op); }

        void invoke(ThreadContext *tc, const StaticInstPtr &) override
        {
            auto pc = tc->pcState().as<ArmISA::PCState>();
            pc.set(pc.pc() + sizeof(std::uint32_t));
            tc->pcState(pc);
            (op.kernel.*op.action)(*tc);
        }

        const TrappingOp &op;
    };

    BootedLinux &kernel;
    const Action action;
    const bool privileged;
};

/** gem5's ERET, which restores all of PSTATE but TCO. */
class ExceptionReturn : public Instruction
{
  public:
    ExceptionReturn(const StaticInstPtr &stock, const Encoding &encoding)
        : Instruction("eret", encoding, stock->opClass()), stock(stock)
    {
        standInFor(*stock);
    }

    Fault execute(ExecContext *xc, trace::InstRecord *trace) const override
    {
        const RegVal saved = xc->readMiscReg(ArmISA::MISCREG_SPSR_EL1);
        Fault fault = stock->execute(xc, trace);
        if (fault == NoFault)
            core.thread().checksOverridden = saved & model::PstateTco;
        return fault;
    }

  private:
    const StaticInstPtr stock;
};

StaticInstPtr
makeTlbInvalidation(const Encoding &encoding, BootedLinux &kernel)
{
    const std::uint32_t word = encoding.word();
    auto *inst = new PrivilegedOp(
        "tlbi", encoding, {{}, {xOrZero(bits(word, 4, 0))}},
        [word, &kernel](RegisterOp::Operands &x) {
            kernel.invalidateTlbs(
                kernel.cpus[x.core.id],
                model::TlbInvalidation::decode(word, x.in[0]));
        });
    inst->serialise();
    return inst;
}

} // namespace

StaticInstPtr
decodeUnderKernel(const Encoding &encoding, BootedLinux &kernel)
{
    if (StaticInstPtr inst = decodeAtAnyLevel(encoding))
        return inst;
    const std::uint32_t word = encoding.word();
    const auto matches = [word](std::uint32_t mask, std::uint32_t value) {
        return (word & mask) == value;
    };

    if (isExceptionReturn(word))
        return new ExceptionReturn(encoding.decodeStock(), encoding);
    if (word == model::HostCallWord)
        return new TrappingOp("host_call", encoding, kernel,
                              &BootedLinux::hostCall, false);
    if (word == model::WaitForInterruptWord)
        return new TrappingOp("wfi", encoding, kernel,
                              &BootedLinux::waitForInterrupt, false);
    if (matches(0xffe0001f, 0xd4000002))
        return new TrappingOp("hvc", encoding, kernel,
                              &BootedLinux::firmwareCall, true);
    if (model::TlbInvalidation::isEncodedBy(word))
        return makeTlbInvalidation(encoding, kernel);
    // WFE does not wait, there is no pointer authentication or BTI, and gem5's
    // instruction caches are coherent.
    if (matches(0xfffff01f, 0xd503201f))
        return noOperation("hint", encoding);
    if (matches(0xfffffbe0, 0xd5087100) || matches(0xffffffe0, 0xd50b7520))
        return noOperation("ic", encoding);
    if (matches(0xffd80000, 0xd5180000))
        return decodeRegisterMove(encoding, kernel.cpus[encoding.core.id]);
    return nullptr;
}

} // namespace gem5::mte
