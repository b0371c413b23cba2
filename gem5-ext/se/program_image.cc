#include "se/program_image.hh"

#include <array>
#include <utility>
#include <vector>

#include "arch/arm/regs/int.hh"
#include "arch/arm/regs/misc.hh"
#include "base/loader/object_file.hh"
#include "compat/se_process.hh"
#include "mem/translating_port_proxy.hh"
#include "model/linux/auxiliary_vector.hh"
#include "model/linux/features.hh"
#include "model/linux/mte_control.hh"
#include "se/kernel.hh"
#include "sim/fd_array.hh"
#include "sim/mem_state.hh"

namespace gem5::mte
{

using model::alignDown;
using model::alignUp;
using model::PageBytes;

namespace
{

/** An ELF program header. */
struct Segment
{
    std::uint32_t type, flags;
    std::uint64_t offset, vaddr, paddr, fileSize, memorySize, alignment;
};

constexpr std::uint32_t LoadableSegment = 1;

void
amendAuxiliaryVector(Kernel &kernel, const PortProxy &memory,
                     const model::AuxiliaryVector &auxv)
{
    const auto capabilities = [&](std::uint64_t type) {
        return model::hardwareCapabilities(kernel.settings, type);
    };
    if (!auxv.count(abi::AtHwcap2)) {
        // gem5 gives a shorter vector to a program that names no operating
        // system. Take over an entry that is always 0.
        memory.write(auxv.at(abi::AtFlags) - 8,
                     std::array{abi::AtHwcap2, capabilities(abi::AtHwcap2)});
        return;
    }

    for (const std::uint64_t type : {abi::AtHwcap, abi::AtHwcap2})
        memory.write(auxv.at(type), capabilities(type));
    memory.write(memory.read<Addr>(auxv.at(abi::AtRandom)),
                 std::array{kernel.random(), kernel.random()});
}

void
adoptSegment(Kernel &kernel, const Segment &segment, Addr bias)
{
    AddressSpace &space = kernel.space;
    Mapping mapping{(segment.flags & 4 ? PROT_READ : 0) |
                    (segment.flags & 2 ? PROT_WRITE : 0) |
                    (segment.flags & 1 ? PROT_EXEC : 0)};
    const Addr start = segment.vaddr + bias;
    const Addr file_end = alignUp(start + segment.fileSize, PageBytes);
    space.adopt({alignDown(start, PageBytes),
                 alignUp(start + segment.memorySize, PageBytes)},
                mapping);
    // The part that comes from the file cannot be given PROT_MTE; .bss can.
    mapping.taggable = false;
    mapping.name = kernel.paths.executable();
    mapping.toOffset = segment.offset - start;
    if (segment.fileSize > 0)
        space.adopt({alignDown(start, PageBytes), file_end}, mapping);
}

/** Let a program do at EL0 what Linux allows. */
void
configureCpu(ThreadContext &tc)
{
    ArmISA::SCTLR sctlr = tc.readMiscReg(ArmISA::MISCREG_SCTLR_EL1);
    sctlr.uct = sctlr.uci = sctlr.dze = sctlr.sa0 = 1;
    tc.setMiscReg(ArmISA::MISCREG_SCTLR_EL1, sctlr);
    ArmISA::CPACR cpacr = tc.readMiscReg(ArmISA::MISCREG_CPACR_EL1);
    cpacr.fpen = cpacr.zen = 3;
    tc.setMiscReg(ArmISA::MISCREG_CPACR_EL1, cpacr);
}

} // namespace

void
adoptProgram(Kernel &kernel)
{
    Process &process = kernel.process;
    ThreadContext &tc = kernel.scheduler.tcOf(0U);
    const TranslatingPortProxy memory(&tc);
    const auto auxv = model::locateAuxiliaryVector(
        tc.getReg(ArmISA::int_reg::Sp0),
        [&](Addr at) { return memory.read<std::uint64_t>(at); });
    const auto value = [&](std::uint64_t type) {
        return memory.read<std::uint64_t>(auxv.at(type));
    };

    checkAuxiliaryVector(auxv);
    amendAuxiliaryVector(kernel, memory, auxv);

    // Whatever else was loaded, such as an interpreter, permits everything.
    std::vector<std::pair<Addr, Addr>> loaded;
    process.pTable->getMappings(&loaded);
    for (const auto &[vpage, frame] : loaded) {
        if (!kernel.space.find(vpage))
            kernel.space.adopt({vpage, vpage + PageBytes},
                               {PROT_READ | PROT_WRITE | PROT_EXEC});
    }
    for (unsigned i = 0; i < value(abi::AtPhnum); ++i) {
        Segment segment{};
        if (memory.tryReadBlob(value(abi::AtPhdr) + i * sizeof(segment),
                               &segment, sizeof(segment)) &&
            segment.type == LoadableSegment)
            adoptSegment(kernel, segment, process.objFile->bias());
    }

    const MemState &layout = *process.memState;
    const Range stack{layout.getStackBase() - layout.getMaxStackSize(),
                      layout.getStackBase()};
    kernel.space.adopt(stack, {PROT_READ | PROT_WRITE, kernel.tagsStacks()});
    Thread &first = kernel.scheduler.threads.front();
    model::startChecks(kernel, first, first.context->mte);
    kernel.stack = stack;
    kernel.firstSp = tc.getReg(ArmISA::int_reg::Sp0);
    kernel.heap = {layout.getBrkPoint(), layout.getBrkPoint()};
    kernel.limits[RLIMIT_STACK].soft = stack.size();
    const std::uint64_t descriptors = process.fds->getSize();
    kernel.limits[RLIMIT_NOFILE] = {descriptors, descriptors};
    kernel.space.setStack(stack, layout.getStackMin());

    for (unsigned cpu = 0; cpu < kernel.cpus; ++cpu)
        configureCpu(kernel.scheduler.tcOf(cpu));
}

} // namespace gem5::mte
