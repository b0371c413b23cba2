#pragma once

#include "arch/arm/isa.hh"
#include "params/MteISA.hh"

namespace gem5::mte
{

class BootedLinux;
struct CpuState;

/**
 * gem5's Arm system registers, watched for what MTE and our MMU depend on.
 *
 * gem5 knows nothing of PSTATE.TCO, and its exception entry has no hook. So we
 * decode the kernel's own writes of SPSR_EL1, which then go past setMiscReg().
 * Any write that does come there is an exception entry.
 */
class ISA : public ArmISA::ISA
{
  public:
    explicit ISA(const MteISAParams &params);

    void setMiscReg(RegIndex reg, RegVal value) override;
    void setMiscRegNoEffect(RegIndex reg, RegVal value) override;
    void startup() override;

  private:
    void readPstate();
    void readControls();

    BootedLinux &kernel;
    CpuState &cpu;
};

} // namespace gem5::mte
