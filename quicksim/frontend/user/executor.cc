#include "quicksim/frontend/user/executor.hh"

#include <unistd.h>

#include <utility>

#include "model/arch/bit_fields.hh"
#include "quicksim/frontend/user/linux/user_memory.hh"
#include "quicksim/timing/stand_ins.hh"

namespace mtesim::quick
{

using model::field;
using model::TagOp;

Executor::Executor(const Job &given)
    : job(given), context(job.settings()),
      processor(context, context.settings.count("run.cpus")),
      kernel(context, processor,
             [this](const Stop &stop) {
                 report(stop);
                 _exit(stop.ending.status);
             }),
      timer(context, processor),
      sampler(context.settings.has("run.recording")
                  ? std::make_unique<Sampler>(context, kernel)
                  : nullptr),
      regions(context, sampler ? static_cast<Meter &>(*sampler) : timer,
              [this] { kernel.end({"max-insts"}); }),
      costs(context.settings), kernelCosts(context.settings, context.counters)
{
    if (sampler)
        return;
    Scheduler &scheduler = kernel.scheduler;
    timer.core = [&scheduler] { return scheduler.current().cpu; };
    scheduler.onSwitch = [this](unsigned cpu, const Thread *thread) {
        timer.accounts.switchTo(cpu, thread);
    };
    scheduler.onSwitch(0, &scheduler.current());
}

void
Executor::blockStarts(const Site &first)
{
    const Scheduler::Turn turn(kernel.scheduler);
    Thread &thread = turn.thread;
    leaveBlock(thread, first.pc);
    thread.budget -= first.left;
    if (thread.budget < 0)
        yieldTurn(thread);
    followBlock(thread, first);
}

void
Executor::leaveBlock(Thread &thread, Addr successor)
{
    if (thread.needsResume || thread.next->inst->branch == Branch::None ||
        kernel.signals.mayBeHandler(successor))
        resume(thread, successor);
    else
        retireBranch(thread, successor);
}

void
Executor::followBlock(Thread &thread, const Site &first)
{
    enterBlock(thread, first);
    if (first.watched)
        begin(thread, first);
}

void
Executor::instructionStarts(const Site &site)
{
    const Scheduler::Turn turn(kernel.scheduler);
    Thread &thread = turn.thread;
    if (thread.fixup) {
        guest::setReg(thread.fixup->reg, thread.fixup->value);
        thread.fixup.reset();
        thread.registers.forget();
    }
    if (!retireOrdinary(thread, &site))
        retireUpTo(thread, &site);
    begin(thread, site);
}

[[gnu::always_inline]] inline void
Executor::enterBlock(Thread &thread, const Site &first)
{
    thread.next = &first;
    model::prefetchOnHost(&first + first.left - 1);
    thread.begun = nullptr;
    thread.pc = first.pc;
    // A block never leaves its page.
    const Addr code = kernel.space.touch(first.pc).physical(first.pc);
    thread.codeOffset = code - first.pc;
    // A loop of one block leaves the instruction cache as it was.
    const Site *before = std::exchange(thread.warmedBlock,
                                       processor.timing() ? nullptr : &first);
    if (processor.timing() || sampler || before == &first)
        return;
    for (Addr line = lineOf(code); line < code + first.left * InstructionBytes;
         line += LineBytes)
        processor.warmCode(thread.cpu, first.pc, line);
}

[[gnu::always_inline]] inline void
Executor::begin(Thread &thread, const Site &site)
{
    thread.begun = &site;
    thread.pc = site.pc;
    thread.registers.reach(site);
    if (site.path == Site::Path::General ||
        (site.path == Site::Path::Access &&
         !beginOrdinaryAccess(thread, site)))
        beginGeneral(thread, site);
    thread.registers.leave(site);
}

[[gnu::always_inline]] inline bool
Executor::beginOrdinaryAccess(Thread &thread, const Site &site)
{
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the path implies it.
    const MemoryOperand &operand = *site.inst->memory;
    std::uint64_t bits = thread.registers[operand.base] + operand.offset;
    if (operand.index != MemoryOperand::Zero)
        bits += operand.scaled(thread.registers[operand.index]);
    const Addr vaddr = Pointer(bits).address();
    const unsigned size = operand.bytes;
    const AddressSpace::Page *page = kernel.space.recentPage(vaddr);
    if (!page || vaddr % LineBytes + size > LineBytes)
        return false;

    Access &access = thread.access;
    const bool tagged = page->tagged;
    access.pieces[0] = {page->physical(vaddr), size, tagged};
    access.pieces[1] = {};
    access.pointer = Pointer(bits);
    access.kind = operand.kind;
    access.size = size;
    access.checkedForm = operand.checkedForm;
    access.tagOp.reset();
    thread.pageFault = false;
    overlapWarming(access);
    if (tagged)
        checkAccess(thread, operand);
    return true;
}

[[gnu::always_inline]] inline void
Executor::overlapWarming(const Access &access)
{
    if (processor.warming.empty())
        return;
    guest::expect(access.pointer.address());
    if (access.pieces[0].tagged)
        context.tags.expect(access.pieces[0].paddr);
    processor.warming.advance();
}

[[gnu::noinline]] void
Executor::beginGeneral(Thread &thread, const Site &site)
{
    const Instruction &inst = *site.inst;
    if (inst.vector)
        beginVector(thread, inst, *inst.vector);
    else if (inst.memory)
        beginAccess(thread, site, *inst.memory, inst.memory->checkedForm);
    else if (inst.branch >= Branch::Indirect)
        thread.target = guest::xOrZero(inst.branch == Branch::Return &&
                                               field(inst.word, 11, 11)
                                           ? 30
                                           : field(inst.word, 9, 5));
    if (inst.special != Special::None)
        beginSpecial(thread, site);
}

[[gnu::always_inline]] inline void
Executor::beginAccess(Thread &thread, const Site &site,
                      const MemoryOperand &operand, bool checked)
{
    const Instruction &inst = *site.inst;
    // Field by field: building a whole Access and copying it stalls the host.
    Access &access = thread.access;
    access.pointer = thread.registers.pointerOf(operand, site.pc);
    access.kind = operand.kind;
    access.size = operand.bytes;
    access.checkedForm = checked;
    access.tagOp.reset();
    if (operand.prefetches &&
        !kernel.space.resident(access.pointer.address())) {
        access.pieces = {};
        return;
    }
    const std::uint64_t faults = kernel.space.pageFaults;
    kernel.space.place(access);
    overlapWarming(access);
    thread.pageFault = kernel.space.pageFaults != faults;
    if (thread.pageFault)
        kernel.signals.enterKernel(thread);

    if (inst.tag) {
        const TagOp op = inst.tag->op;
        access.tagOp = op;
        const bool from_rt = op >= TagOp::Stg && op <= TagOp::Stz2g;
        access.newTag =
            (from_rt ? Pointer(guest::reg(inst.tag->rt)) : access.pointer)
                .tag();
    } else if (operand.exclusive) {
        const auto held = std::exchange(thread.exclusive, std::nullopt);
        if (operand.kind == AccessKind::Load)
            thread.exclusive = access.pointer.address();
        else if (held != access.pointer.address()) // The store will fail.
            access.checkedForm = false;
    }
    if (access.onTaggedPage())
        checkAccess(thread, operand);
}

void
Executor::beginUnchecked(Thread &thread, const Site &site)
{
    thread.registers.forget();
    if (site.inst->memory)
        beginAccess(thread, site, *site.inst->memory, false);
    if (site.inst->special != Special::None)
        beginSpecial(thread, site);
}

void
Executor::checkAccess(Thread &thread, const MemoryOperand &operand)
{
    const Access &access = thread.access;
    const auto mismatch = checkerOf(thread).syncFault(thread.mte, access);
    if (!mismatch)
        return;
    // A permission fault comes before a tag check fault, and QEMU raises that.
    if (isPermitted(access))
        kernel.signals.raiseSyncFault(
            thread, operand, *mismatch,
            kernel.space.touch(access.pointer.address()).protection);
}

bool
Executor::isPermitted(const Access &access)
{
    const auto permits = [&](Addr byte) {
        return model::protectionPermits(kernel.space.touch(byte).protection,
                                        intentOf(access));
    };
    const Addr first = access.pointer.address();
    return permits(first) && permits(first + access.size - 1);
}

[[gnu::always_inline]] inline bool
Executor::retireOrdinary(Thread &thread, const Site *end)
{
    const Site *site = thread.next;
    const bool accesses = site->path == Site::Path::Access;
    if (site->path == Site::Path::General || (accesses && thread.pageFault))
        return false;
    const std::size_t count = end - site;
    const bool timing = processor.timing();
    Core *core = timing ? processor.coreWithRoom(thread.cpu, count) : nullptr;
    if ((timing && !core) || !regions.countUnlessChanging(count))
        return false;

    thread.next = end;
    const Access &access = thread.access;
    const bool tagged = accesses && access.onTaggedPage();
    if (tagged)
        retireTags(thread, site->pc);
    if (!timing) {
        if (sampler)
            sampler->retireOrdinary(thread, *site, count);
        else if (accesses)
            processor.warming.warm(thread.cpu, access);
        return true;
    }
    const Addr offset = thread.codeOffset;
    if (accesses) {
        core->add({site->inst, site->pc, site->pc + offset, 0}, access,
                  tagged ? costs.handling(thread.mte, access)
                         : model::Reporting::None);
        ++site;
    }
    for (; site < end; ++site)
        core->add({site->inst, site->pc, site->pc + offset, 0});
    return true;
}

[[gnu::always_inline]] inline void
Executor::retireBranch(Thread &thread, Addr successor)
{
    if (sampler)
        return retire(thread, successor);
    const Site &site = *thread.next++;
    if (processor.timing())
        processor.time(thread.cpu, {site.inst, site.pc,
                                    site.pc + thread.codeOffset, successor});
    regions.countInstruction();
}

[[gnu::always_inline]] inline void
Executor::retireTags(Thread &thread, Addr pc)
{
    if (const auto mismatch =
            checkerOf(thread).retire(thread.mte, thread.access))
        noteAsyncFault(thread, pc, *mismatch);
}

[[gnu::noinline]] void
Executor::noteAsyncFault(Thread &thread, Addr pc,
                         const model::Mismatch &mismatch)
{
    kernel.signals.noteAsyncFault(
        thread, pc, mismatch, UserMemory(thread, kernel.space, context.tags));
}

[[gnu::noinline]] void
Executor::retireUpTo(Thread &thread, const Site *end)
{
    if (thread.next->watched)
        retire(thread, thread.next->pc + InstructionBytes);

    // The other sites are arithmetic, and need only be counted and timed.
    const Site *site = thread.next;
    if (site == end)
        return;
    if (!regions.countUnlessChanging(end - site)) {
        while (thread.next < end)
            retire(thread, thread.next->pc + InstructionBytes);
        return;
    }
    thread.next = end;
    if (sampler)
        sampler->retire(thread, *site, end - site, 0);
    if (!processor.timing())
        return;
    for (const Addr offset = thread.codeOffset; site < end; ++site)
        processor.time(thread.cpu,
                       {site->inst, site->pc, site->pc + offset, 0});
}

[[gnu::noinline]] void
Executor::retire(Thread &thread, Addr successor)
{
    const Site &site = *thread.next++;
    const Instruction &inst = *site.inst;
    const Step step{&inst, site.pc, site.pc + thread.codeOffset, successor};
    if (inst.vector)
        retireVector(thread, step);
    else if (inst.memory)
        retireAccess(thread, step);
    else if (processor.timing())
        processor.time(thread.cpu, step);
    if (sampler)
        sampler->retire(thread, site, 1, successor);

    if (inst.special != Special::Marker)
        return regions.countInstruction();
    regions.marker(model::hintOf(inst.word));
    thread.budget = 0;
}

[[gnu::always_inline]] inline void
Executor::retireAccess(Thread &thread, const Step &step)
{
    const Access &access = thread.access;
    const bool placed = access.pieces[0].size != 0;
    const bool concerns_mte = access.onTaggedPage() || access.tagOp;
    if (concerns_mte)
        retireTags(thread, step.pc);

    if (!processor.timing()) {
        if (placed && !sampler)
            processor.warm(thread.cpu, *step.inst, access);
    } else if (!placed) {
        processor.time(thread.cpu, {&Nothing, step.pc, step.code, step.next});
    } else {
        if (thread.pageFault)
            processor.time(thread.cpu, {&InKernel, step.pc, step.code,
                                        kernelCosts.pageFault()});
        processor.time(thread.cpu, step, access,
                       concerns_mte ? costs.handling(thread.mte, access)
                                    : model::Reporting::None);
    }
}

} // namespace mtesim::quick
