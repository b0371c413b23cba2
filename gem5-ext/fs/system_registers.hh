#pragma once

#include "fs/cpu_state.hh"
#include "isa/instruction.hh"

namespace gem5::mte
{

/** A RegisterOp that is undefined in user mode. */
class PrivilegedOp : public RegisterOp
{
  public:
    using RegisterOp::RegisterOp;

    Fault execute(ExecContext *xc, trace::InstRecord *trace) const override
    {
        return core.inKernel() ? RegisterOp::execute(xc, trace)
                               : core.mte.fault({Exception::Undefined});
    }
};

/** An MRS or an MSR. @return Null if gem5's own instruction will do. */
StaticInstPtr decodeRegisterMove(const Encoding &encoding, CpuState &cpu);

} // namespace gem5::mte
