#include "quicksim/frontend/system/emulator.hh"

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>
#include <string>

#include "quicksim/frontend/plugin_api.hh"
#include "quicksim/frontend/system/qemu/internals.hh"
#include "quicksim/frontend/system/qemu/setup.hh"

namespace mtesim::quick
{

namespace
{

namespace emulator = system::emulator;

/** Where QEMU's `virt` board has its RAM. */
constexpr Addr RamBase = 0x40000000;

std::array<qemu::Register *, emulator::RegisterCount> systemHandles;
qemu::Bytes *registerBuffer;

} // namespace

void
qemu::findSystemRegisters()
{
    constexpr std::array Names{
        "SCTLR", "TCR_EL1", "TTBR0_EL1", "TTBR1_EL1", "MAIR_EL1",
        "VBAR",  "ELR_EL1", "ESR_EL1",   "FAR_EL1",   "TFSRE0_EL1"};
    static_assert(emulator::Sctlr + Names.size() == emulator::RegisterCount);
    registerBuffer =
        g_byte_array_set_size(g_byte_array_new(), sizeof(std::uint64_t));
    auto *all = qemu_plugin_get_registers();
    const RegisterDescriptor *first = all->data, *end = first + all->length;
    for (unsigned number = 0; number < emulator::Sctlr; ++number)
        systemHandles[number] = first[number].handle;
    for (unsigned i = 0; i < Names.size(); ++i) {
        const std::string name = Names[i];
        const auto *found = std::find_if(
            first, end, [&](const auto &reg) { return reg.name == name; });
        if (found == end)
            throw std::runtime_error("this QEMU does not show " + name);
        systemHandles[emulator::Sctlr + i] = found->handle;
    }
    g_array_free(all, true);
}

std::uint64_t
emulator::reg(unsigned number)
{
    registerBuffer->length = 0;
    const int size =
        qemu::qemu_plugin_read_register(systemHandles[number], registerBuffer);
    std::uint64_t value = 0;
    std::memcpy(&value, registerBuffer->data, sizeof(value));
    return size == sizeof(value) ? value : static_cast<std::uint32_t>(value);
}

model::PageTables
emulator::pageTables()
{
    return {reg(Tcr), reg(Ttbr0), reg(Ttbr1), reg(Mair)};
}

model::GuestRam
emulator::ram(Addr bytes)
{
    Addr mapped = bytes;
    void *host = qemu::cpu_physical_memory_map(RamBase, &mapped, false);
    if (!host || mapped != bytes)
        throw std::runtime_error("the guest's RAM is not in one piece");
    return {static_cast<std::uint8_t *>(host), RamBase, bytes};
}

void
emulator::endTurn(unsigned cpu)
{
    qemu::Cpu *running = qemu::qemu_get_cpu(cpu);
    qemu::cpu_exit(running);
    qemu::cpu_loop_exit(running);
}

void
emulator::retranslate(unsigned cpu)
{
    // The flush is immediate. Unless the CPU then leaves its loop, QEMU chains
    // the freed block to a new one, and later writes through that link.
    qemu::Cpu *running = qemu::qemu_get_cpu(cpu);
    qemu::tb_flush(running);
    qemu::cpu_exit(running);
}

void
emulator::stopCpus(unsigned count)
{
    for (unsigned cpu = 0; cpu < count; ++cpu)
        qemu::cpu_pause(qemu::qemu_get_cpu(cpu));
}

} // namespace mtesim::quick
