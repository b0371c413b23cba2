#include "se/program_image.hh"

#include <array>
#include <utility>
#include <vector>

#include "arch/arm/regs/int.hh"
#include "arch/arm/regs/misc.hh"
#include "base/loader/object_file.hh"
#include "mem/translating_port_proxy.hh"
#include "se/kernel.hh"
#include "sim/mem_state.hh"

namespace gem5::mte
{

using model::alignDown;
using model::alignUp;
using model::PageBytes;

namespace
{

struct Segment
{
    std::uint32_t type, flags;
    std::uint64_t offset, vaddr, paddr, fileSize, memorySize, alignment;
};

constexpr std::uint32_t LoadableSegment = 1;
constexpr std::uint64_t AtPhdr = 3, AtPhnum = 5, AtFlags = 8, AtRandom = 25;

/** Where the value of each entry of the auxiliary vector is. */
std::map<std::uint64_t, Addr>
locateAuxiliaryVector(const PortProxy &memory, Addr sp)
{
    Addr at = sp + 8 * (memory.read<std::uint64_t>(sp) + 2);
    while (memory.read<std::uint64_t>(at) != 0) // The environment.
        at += 8;
    std::map<std::uint64_t, Addr> values;
    for (at += 8; memory.read<std::uint64_t>(at) != 0; at += 16)
        values[memory.read<std::uint64_t>(at)] = at + 8;
    return values;
}

void
amendAuxiliaryVector(Kernel &kernel, const PortProxy &memory,
                     const std::map<std::uint64_t, Addr> &auxv)
{
    const std::uint64_t mte = model::mteCapabilities(kernel.mte.settings);
    if (!auxv.count(abi::AtHwcap2)) {
        // gem5 gives a shorter vector to a program that names no operating
        // system. Take over an entry that is always 0.
        memory.write(auxv.at(AtFlags) - 8, std::array{abi::AtHwcap2, mte});
        return;
    }

    const auto add = [&](std::uint64_t type, std::uint64_t bits) {
        const Addr at = auxv.at(type);
        memory.write(at, memory.read<std::uint64_t>(at) | bits);
    };
    add(abi::AtHwcap, abi::HwcapCpuid);
    add(abi::AtHwcap2, mte);
    memory.write(memory.read<Addr>(auxv.at(AtRandom)),
                 std::array{kernel.random(), kernel.random()});
}

void
adoptSegment(AddressSpace &space, const Segment &segment, Addr bias)
{
    Mapping mapping{(segment.flags & 4 ? PROT_READ : 0) |
                    (segment.flags & 2 ? PROT_WRITE : 0) |
                    (segment.flags & 1 ? PROT_EXEC : 0)};
    const Addr start = segment.vaddr + bias;
    const Addr file_end = alignUp(start + segment.fileSize, PageBytes);
    space.adopt({alignDown(start, PageBytes),
                 alignUp(start + segment.memorySize, PageBytes)},
                mapping);
    mapping.taggable = false;
    if (segment.fileSize > 0)
        space.adopt({alignDown(start, PageBytes), file_end}, mapping);
}

/** Let a program do at EL0 what Linux lets it. */
void
configureCpu(ThreadContext &tc)
{
    ArmISA::SCTLR sctlr = tc.readMiscReg(ArmISA::MISCREG_SCTLR_EL1);
    sctlr.uct = sctlr.uci = sctlr.dze = sctlr.sa0 = 1;
    tc.setMiscReg(ArmISA::MISCREG_SCTLR_EL1, sctlr);
}

} // namespace

void
adoptProgram(Kernel &kernel)
{
    Process &process = kernel.process;
    ThreadContext &tc = *process.system->threads[0];
    const TranslatingPortProxy memory(&tc);
    const auto auxv =
        locateAuxiliaryVector(memory, tc.getReg(ArmISA::int_reg::Sp0));
    const auto value = [&](std::uint64_t type) {
        return memory.read<std::uint64_t>(auxv.at(type));
    };

    amendAuxiliaryVector(kernel, memory, auxv);

    // Whatever else was loaded, such as an interpreter, permits everything.
    std::vector<std::pair<Addr, Addr>> loaded;
    process.pTable->getMappings(&loaded);
    for (const auto &[vpage, frame] : loaded) {
        if (!kernel.space.find(vpage))
            kernel.space.adopt({vpage, vpage + PageBytes},
                               {PROT_READ | PROT_WRITE | PROT_EXEC});
    }
    for (unsigned i = 0; i < value(AtPhnum); ++i) {
        Segment segment{};
        if (memory.tryReadBlob(value(AtPhdr) + i * sizeof(segment), &segment,
                               sizeof(segment)) &&
            segment.type == LoadableSegment)
            adoptSegment(kernel.space, segment, process.objFile->bias());
    }

    const MemState &layout = *process.memState;
    const Range stack{layout.getStackBase() - layout.getMaxStackSize(),
                      layout.getStackBase()};
    kernel.space.adopt(stack, {});
    kernel.space.setStack(stack, layout.getStackMin());

    for (ThreadContext *cpu : process.system->threads)
        configureCpu(*cpu);
}

} // namespace gem5::mte
