#include "fs/exceptions.hh"

#include "arch/arm/faults.hh"
#include "cpu/base.hh"
#include "cpu/thread_context.hh"

namespace gem5::mte
{

model::Syndrome
takeAbort(ThreadContext &tc, const Exception &cause, unsigned status)
{
    using namespace ArmISA;
    if (cause.intent == Intent::Execute)
        PrefetchAbort(tc.pcState().instAddr(), ArmFault::TranslationLL)
            .invoke(&tc);
    else
        DataAbort(cause.pointer.bits(), {}, cause.intent == Intent::Write,
                  ArmFault::TranslationLL)
            .invoke(&tc);
    const model::Syndrome syndrome =
        model::Syndrome{
            static_cast<std::uint32_t>(tc.readMiscReg(MISCREG_ESR_EL1))}
            .withStatus(status);
    tc.setMiscRegNoEffect(MISCREG_ESR_EL1, syndrome.bits);
    return syndrome;
}

void
takeOtherException(ThreadContext &tc, Exception::Kind kind)
{
    using namespace ArmISA;
    switch (kind) {
    case Exception::SpAlignment:
        return SPAlignmentFault().invoke(&tc);
    case Exception::PcAlignment:
        return PCAlignmentFault(tc.pcState().instAddr()).invoke(&tc);
    case Exception::Interrupt:
        // It may have gone away while the pipeline drained.
        if (BaseCPU &cpu = *tc.getCpuPtr(); cpu.checkInterrupts(0))
            cpu.getInterruptController(0)->getInterrupt()->invoke(&tc);
        return;
    default:
        return UndefinedInstruction(ExtMachInst(0), true).invoke(&tc);
    }
}

} // namespace gem5::mte
