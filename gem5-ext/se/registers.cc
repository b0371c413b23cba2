#include "se/registers.hh"

#include <cstring>

#include "arch/arm/pcstate.hh"
#include "arch/arm/regs/cc.hh"
#include "arch/arm/regs/int.hh"
#include "arch/arm/regs/misc.hh"
#include "arch/arm/regs/vec.hh"

namespace gem5::mte
{

using namespace ArmISA;

Registers
readRegisters(ThreadContext &tc)
{
    Registers regs;
    for (unsigned i = 0; i < regs.x.size(); ++i)
        regs.x[i] = tc.getReg(intRegClass[i]);
    regs.sp = tc.getReg(int_reg::Sp0);
    regs.pc = tc.pcState().instAddr();
    regs.nzcv = tc.getReg(cc_reg::Nz) << 30 | tc.getReg(cc_reg::C) << 29 |
                tc.getReg(cc_reg::V) << 28;
    regs.fpsr = tc.readMiscReg(MISCREG_FPSR);
    regs.fpcr = tc.readMiscReg(MISCREG_FPCR);
    for (unsigned i = 0; i < regs.v.size(); ++i) {
        ArmISA::VecRegContainer value;
        tc.getReg(vecRegClass[i], &value);
        std::memcpy(regs.v[i].data(), value.as<std::uint8_t>(), 16);
    }
    regs.threadPointer = tc.readMiscReg(MISCREG_TPIDR_EL0);
    return regs;
}

void
writeRegisters(ThreadContext &tc, const Registers &regs)
{
    for (unsigned i = 0; i < regs.x.size(); ++i)
        tc.setReg(intRegClass[i], regs.x[i]);
    tc.setReg(int_reg::Sp0, regs.sp);
    jump(tc, regs.pc);
    tc.setReg(cc_reg::Nz, bits(regs.nzcv, 31, 30));
    tc.setReg(cc_reg::C, bits(regs.nzcv, 29));
    tc.setReg(cc_reg::V, bits(regs.nzcv, 28));
    tc.setMiscReg(MISCREG_FPSR, regs.fpsr);
    tc.setMiscReg(MISCREG_FPCR, regs.fpcr);
    for (unsigned i = 0; i < regs.v.size(); ++i) {
        ArmISA::VecRegContainer value;
        value.zero();
        std::memcpy(value.as<std::uint8_t>(), regs.v[i].data(), 16);
        tc.setReg(vecRegClass[i], &value);
    }
    tc.setMiscReg(MISCREG_TPIDR_EL0, regs.threadPointer);
    tc.setMiscReg(MISCREG_LOCKFLAG, 0);
}

void
jump(ThreadContext &tc, Addr pc)
{
    PCState state;
    state.aarch64(true);
    state.nextAArch64(true);
    state.set(pc);
    tc.pcState(state);
}

} // namespace gem5::mte
