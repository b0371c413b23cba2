#include "fs/firmware.hh"

#include "arch/arm/pcstate.hh"
#include "arch/arm/regs/int.hh"
#include "sim/system.hh"

namespace gem5::mte
{

namespace
{

/** PSCI's functions, less the bit that selects their 64-bit forms. */
enum PsciFunction : std::uint32_t
{
    Version = 0x84000000,
    CpuOn = 0x84000003,
    MigrateInfoType = 0x84000006,
    SystemOff = 0x84000008,
    SystemReset = 0x84000009,
};

constexpr std::uint32_t Psci64 = 1U << 30;
constexpr std::int64_t Version02 = 2, NoTrustedOs = 2;
constexpr std::int64_t Success = 0, NotSupported = -1, InvalidParameters = -2,
                       AlreadyOn = -4;

std::int64_t
startCpu(ThreadContext &caller)
{
    // A core's affinity is its number.
    const RegVal number = caller.getReg(ArmISA::int_reg::X1);
    auto &threads = caller.getSystemPtr()->threads;
    if (number >= static_cast<RegVal>(threads.size()))
        return InvalidParameters;
    if (threads[number]->status() != ThreadContext::Halted)
        return AlreadyOn;
    powerOn(*threads[number], caller.getReg(ArmISA::int_reg::X2),
            caller.getReg(ArmISA::int_reg::X3));
    return Success;
}

} // namespace

void
powerOn(ThreadContext &tc, Addr entry, RegVal argument)
{
    ArmISA::PCState pc(entry);
    pc.aarch64(true);
    pc.nextAArch64(true);
    tc.pcState(pc);
    tc.setReg(ArmISA::int_reg::X0, argument);
    tc.activate();
}

bool
callFirmware(ThreadContext &tc)
{
    std::int64_t result = NotSupported;
    switch (static_cast<std::uint32_t>(tc.getReg(ArmISA::int_reg::X0)) &
            ~Psci64) {
    case Version:
        result = Version02;
        break;
    case CpuOn:
        result = startCpu(tc);
        break;
    case MigrateInfoType:
        result = NoTrustedOs;
        break;
    case SystemOff:
    case SystemReset:
        return false;
    default:
        break;
    }
    tc.setReg(ArmISA::int_reg::X0, result);
    return true;
}

} // namespace gem5::mte
