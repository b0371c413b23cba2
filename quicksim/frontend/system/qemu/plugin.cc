#include <cstring>
#include <exception>

#include "model/arch/bit_fields.hh"
#include "model/arch/system_registers.hh"
#include "quicksim/frontend/failure.hh"
#include "quicksim/frontend/plugin_api.hh"
#include "quicksim/frontend/system/qemu/internals.hh"
#include "quicksim/frontend/system/qemu/setup.hh"
#include "quicksim/frontend/system/simulation.hh"

/** @file The system emulator's callbacks, passed on to the engine. */

namespace mtesim::quick::qemu
{

namespace
{

namespace sysreg = model::sysreg;

// Never destroyed: the CPUs' thread may be using it as the process ends.
system::Simulation *simulation;

/**
 * A callback's own argument for this is wrong under -icount: it is the CPU
 * that first translated the block.
 */
unsigned
runningCpu()
{
    static const Cpu *last;
    static unsigned number;
    if (current_cpu != last) {
        last = current_cpu;
        for (number = 0; qemu_get_cpu(number) != last;)
            ++number;
    }
    return number;
}

void
callBefore(Insn *insn, void (*callback)(unsigned, void *), const void *data)
{
    qemu_plugin_register_vcpu_insn_exec_cb(
        insn, callback, ReadsAndWritesRegisters, const_cast<void *>(data));
}

void
followBlock(Block *block, const std::vector<std::uint32_t> &words)
{
    const Site *sites =
        simulation->translate(qemu_plugin_tb_vaddr(block), words);
    const auto block_starts = [](unsigned, void *site) {
        simulation->blockStarts(runningCpu(),
                                *static_cast<const Site *>(site));
    };
    const auto instruction_starts = [](unsigned, void *site) {
        simulation->instructionStarts(runningCpu(),
                                      *static_cast<const Site *>(site));
    };
    callBefore(qemu_plugin_tb_get_insn(block, 0), block_starts, sites);
    for (std::size_t i = 1; i < words.size(); ++i) {
        if (sites[i].watched)
            callBefore(qemu_plugin_tb_get_insn(block, i), instruction_starts,
                       sites + i);
    }
}

/** A register number, as a callback's argument. */
const void *
targetOf(std::uint32_t word)
{
    return reinterpret_cast<void *>(std::uintptr_t{model::field(word, 4, 0)});
}

unsigned
registerIn(void *data)
{
    return reinterpret_cast<std::uintptr_t>(data);
}

/** QEMU has asymmetric mode, but its Neoverse N2 does not say so. */
void
claimMte3(unsigned, void *target)
{
    std::uint64_t features = system::emulator::reg(registerIn(target)) | 0x300;
    aarch64_cpu_gdb_write_register(current_cpu, &features, registerIn(target));
}

/** Hear only of what the engine must know before it follows the guest. */
void
watchBlock(Block *block, const std::vector<std::uint32_t> &words)
{
    const auto host_call = [](unsigned, void *) {
        simulation->hostCall(runningCpu());
    };
    const auto user_sp_written = [](unsigned, void *source) {
        simulation->userSpWritten(runningCpu(), registerIn(source));
    };
    // The instruction that reads the features may end the block before.
    std::uint32_t previous = 0;
    const void *host =
        qemu_plugin_insn_haddr(qemu_plugin_tb_get_insn(block, 0));
    if (host && qemu_plugin_tb_vaddr(block) % PageBytes != 0)
        std::memcpy(&previous, static_cast<const std::uint32_t *>(host) - 1,
                    sizeof(previous));
    for (std::size_t i = 0; i < words.size(); previous = words[i++]) {
        Insn *insn = qemu_plugin_tb_get_insn(block, i);
        if (simulation->boots &&
            sysreg::isReadBy(previous, sysreg::IdAa64Pfr1El1))
            callBefore(insn, claimMte3, targetOf(previous));
        if (words[i] == model::HostCallWord)
            callBefore(insn, host_call, nullptr);
        if (!simulation->boots && sysreg::isWrittenBy(words[i], sysreg::SpEl0))
            callBefore(insn, user_sp_written, targetOf(words[i]));
    }
}

void
instrument(Id, Block *block)
{
    const std::vector<std::uint32_t> words = wordsOf(block);
    if (simulation->follows())
        followBlock(block, words);
    else
        watchBlock(block, words);
}

void
installInSystem(Id id, const char *folder)
{
    std::set_terminate(fail);
    simulation = new system::Simulation(Job(folder));
    qemu_plugin_register_vcpu_init_cb(id, [](Id, unsigned cpu) {
        if (cpu != 0)
            return;
        findSystemRegisters();
        takeOverClock(simulation->startTime, simulation->cpuCount(),
                      *simulation->job.progress);
        if (simulation->boots)
            system::emulator::setPace(system::emulator::Pace::Instructions);
    });
    qemu_plugin_register_vcpu_tb_trans_cb(id, instrument);
    qemu_plugin_register_flush_cb(id, [](Id) { simulation->blocksDropped(); });
}

} // namespace

} // namespace mtesim::quick::qemu

#pragma GCC visibility push(default)
extern "C" {

int qemu_plugin_version = 4;

int
qemu_plugin_install(std::uint64_t id, const void *, int argc, char **argv)
{
    const char *folder = mtesim::quick::qemu::jobFolderIn(argc, argv);
    if (folder)
        mtesim::quick::qemu::installInSystem(id, folder);
    return folder ? 0 : -1;
}
}
#pragma GCC visibility pop
