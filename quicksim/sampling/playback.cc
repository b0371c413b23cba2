#include "quicksim/sampling/playback.hh"

#include <llvm/ADT/STLExtras.h>

#include "quicksim/timing/stand_ins.hh"

namespace mtesim::quick
{

namespace
{

using Reference = Slice::Reference;

std::uint32_t
pageOf(Pointer pointer)
{
    return pointer.address() / PageBytes;
}

} // namespace

Playback::Playback(Context &context, Processor &processor,
                   const DecodedCode &code, const Place &place)
    : context(context), processor(processor), code(code), place(place),
      costs(context.settings)
{
    for (unsigned core = 0; core < place.cores; ++core)
        prefetchers.emplace_back(context, processor.memory,
                                 place.firstCore + core);
}

std::optional<Addr>
Playback::peek(Addr vaddr) const
{
    // A stream may run off either end of the address space.
    const auto found = vaddr / PageBytes < 1U << 31
                           ? frames.find(vaddr / PageBytes)
                           : frames.end();
    if (found == frames.end())
        return std::nullopt;
    return paddrOf(found->second, vaddr);
}

void
Playback::mapPage(std::uint32_t page, std::uint32_t frame, bool tagged)
{
    const std::uint64_t mapping =
        std::uint64_t{page} << 32 | frame << 1 | tagged;
    if (std::exchange(mappedLately[page % mappedLately.size()], mapping) ==
        mapping)
        return;
    frames[page] = frame;
    if (tagged)
        context.tags.addFrame(paddrOf(frame));
    else
        context.tags.removeFrame(paddrOf(frame));
}

void
Playback::unmapPage(Pointer pointer)
{
    frames.erase(pageOf(pointer));
    mappedLately[pageOf(pointer) % mappedLately.size()] = 0;
}

void
Playback::mapPages(const Slice &slice)
{
    // The histories may not reach back to a page's last use.
    std::uint32_t last = 0;
    for (const Reference &reference : slice.references) {
        const std::uint32_t page = pageOf(reference.pointer);
        if (!reference.has(Reference::Dropped) &&
            std::exchange(last, page) != page)
            mapPage(page, reference.frame(), reference.has(Reference::Tagged));
    }
    for (const Reference &reference : slice.references) {
        if (reference.has(Reference::PageFault))
            unmapPage(reference.pointer);
    }
}

void
Playback::startWarming()
{
    for (WarmingPrefetcher &prefetcher : prefetchers)
        prefetcher.start();
}

void
Playback::stopWarming()
{
    for (WarmingPrefetcher &prefetcher : prefetchers)
        prefetcher.stop();
}

void
Playback::warm(const Touch &touch, bool prefetches)
{
    mapPage(touch);
    if (prefetches && touch.isData())
        prefetchers[touch.core()].observe(touch, place.memory(touch.paddr()),
                                          code.pcOf(touch));
    warmCaches(touch);
}

void
Playback::warmCaches(const Touch &touch)
{
    const Addr paddr = place.memory(touch.paddr());
    if (touch.isData()) {
        Access access = touch.access();
        access.pieces[0].paddr = paddr;
        processor.memory.warm(coreOf(touch), access);
    } else if (touch.use() == Touch::Code) {
        processor.warmCode(coreOf(touch), touch.vaddr(), paddr);
    } else {
        processor.memory.warmFlush(coreOf(touch), paddr,
                                   touch.use() == Touch::Invalidate);
    }
}

void
Playback::warmCode(const Window &window)
{
    for (const Slice &slice : window.slices) {
        for (const Slice::Stretch &stretch : slice.stretches) {
            for (unsigned n = 0; n < stretch.count; ++n) {
                const Addr pc = code.pcAt(stretch.first + n);
                processor.warmCode(place.firstCore + slice.core, pc,
                                   paddrOf(stretch.frame, pc));
            }
        }
    }
}

bool
Playback::checksStoresIn(const Window &window) const
{
    // A lead-in does not record the mode, so go by that of the window.
    return llvm::any_of(window.slices, [this](const Slice &slice) {
        return !slice.references.empty() &&
               costs.handling(slice.references.front().thread(),
                              model::AccessKind::Store) ==
                   model::Reporting::Sync;
    });
}

void
Playback::feed(const Slice &slice, Position &at, unsigned most)
{
    const Slice::Stretch &stretch = slice.stretches[at.stretch];
    const unsigned first = stretch.first + at.inStretch;
    const unsigned count = std::min(most, stretch.count - at.inStretch);
    Addr pc = code.pcAt(first);
    const Addr offset = paddrOf(stretch.frame, pc) - pc;
    for (unsigned n = 0; n < count; ++n, pc += InstructionBytes) {
        const Instruction &inst = code.at(first + n);
        // Of a branch's target, a core needs only to know if it is next.
        const Step step{&inst, pc, pc + offset,
                        stretch.taken ? 0 : pc + InstructionBytes};
        for (unsigned part = 0; part < inst.accesses(); ++part)
            feedAccess(slice, at, step, part);
        if (!inst.memory)
            processor.time(place.firstCore + slice.core, step,
                           stretch.mispredicted &&
                               inst.branch != Branch::None);
    }
    at.fed += count;
    at.inStretch += count;
    if (at.inStretch == stretch.count) {
        at.inStretch = 0;
        ++at.stretch;
    }
}

void
Playback::feedAccess(const Slice &slice, Position &at, const Step &step,
                     unsigned part)
{
    const Instruction &inst = *step.inst;
    const unsigned core = place.firstCore + slice.core;
    const Reference &reference = slice.references[at.reference++];
    const unsigned size = inst.vector
                              ? slice.partSizes[at.part++]
                              : inst.memory.value_or(MemoryOperand()).bytes;
    if (reference.has(Reference::Dropped))
        return processor.timePart(core, step, part, {},
                                  model::Reporting::None);
    Access access = reference.access(inst, size);
    access.pieces[0].paddr = place.memory(access.pieces[0].paddr);
    if (access.pieces[1].size > 0)
        access.pieces[1].paddr = place.memory(access.pieces[1].paddr);
    if (reference.has(Reference::PageFault)) {
        // The kernel's own cycles are counted exactly, apart from the windows.
        ++at.pageFaults;
        frames[pageOf(reference.pointer)] = reference.frame();
        context.lines.removeFrame(access.pieces[0].paddr);
        processor.time(core,
                       {&InKernel, step.pc, step.code, place.faultCycles});
    }
    const model::ThreadState thread = reference.thread();
    model::Counters &counters = context.countersOf(core);
    if (thread.reporting(access) != model::Reporting::None)
        ++(access.writes() ? counters.checked_stores : counters.checked_loads);
    processor.timePart(core, step, part, access,
                       costs.handling(thread, access));
}

} // namespace mtesim::quick
