#include "quicksim/frontend/system/executor.hh"

#include <utility>

#include "model/arch/bit_fields.hh"
#include "quicksim/timing/stand_ins.hh"

namespace mtesim::quick::system
{

namespace
{

using model::field;

constexpr Addr VectorBytes = 0x80, VectorTableBytes = 0x800;
/** The vector of synchronous exceptions from user mode, and from the kernel.
 */
constexpr Addr UserSyncVector = 0x400, KernelSyncVector = 0x200;

/** The timing model takes addresses that have no top byte. */
Addr
bare(Addr address)
{
    return Pointer(address).address();
}

} // namespace

Executor::Executor(Context &context, Processor &processor,
                   const model::GuestRam &ram, Surroundings &surroundings)
    : memory(context, ram), ledger(context.coreCounters, context.counters,
                                   [&context] { return context.clock.now(); }),
      turns(context, processor, context.coreCounters.size()),
      gauge(context, processor, ledger, turns),
      regions(context, gauge,
              [&surroundings] { surroundings.limitReached(); }),
      processor(processor), surroundings(surroundings),
      costs(context.settings), tcma1(context.settings.text("run.tcma1")),
      cpus(context.coreCounters.size())
{
    for (unsigned id = 0; id < cpus.size(); ++id)
        cpus[id].id = id;
    context.peek = [&processor](unsigned core, Addr vaddr) {
        return processor.memory.of(core).tlb.peek(vaddr);
    };
    context.committed = [this](unsigned core) {
        std::deque<Effect> &effects = cpus[core].effects;
        apply(core, effects.front());
        effects.pop_front();
    };
}

void
Executor::blockStarts(unsigned id, const Site &first)
{
    Cpu &cpu = cpus[id];
    const Addr pc = emulator::reg(emulator::Pc);
    const Site *last = cpu.begun;
    if (last && last->inst->branch != Branch::None && last == cpu.next &&
        pc - cpu.vectors >= VectorTableBytes)
        retire(cpu, pc);
    else
        leaveBlock(cpu, pc);
    cpu.begun = nullptr;
    gauge.steer();
    if (!turns.hasRoom(id))
        awaitTurn(cpu, pc);
    enterBlock(cpu, first, pc);
}

void
Executor::instructionStarts(unsigned id, const Site &site)
{
    Cpu &cpu = cpus[id];
    retireUpTo(cpu, &site);
    begin(cpu, site);
}

void
Executor::readState(Cpu &cpu)
{
    if (std::exchange(cpu.pstateStale, false)) {
        const std::uint64_t pstate = emulator::reg(emulator::Pstate);
        cpu.controls.level = (pstate >> 2 & 3) != 0;
        cpu.controls.overridden = pstate & model::PstateTco;
    }
    if (std::exchange(cpu.controlsStale, false)) {
        cpu.addresses.switchTo(emulator::pageTables());
        cpu.controls.sctlr = emulator::reg(emulator::Sctlr);
        cpu.controls.tcr = model::CheckControls::overridingTcma1(
            cpu.addresses.pageTables().tcr, tcma1);
        cpu.vectors = emulator::reg(emulator::Vbar);
    }
}

[[gnu::noinline]] void
Executor::leaveBlock(Cpu &cpu, Addr pc)
{
    cpu.registers.forget();
    readState(cpu);
    if (std::exchange(cpu.postponed, std::nullopt) == pc)
        return;
    if (turns.wake(cpu.id)) {
        cpu.account = &accountOf(cpu);
        notify(cpu, {&ExceptionEntry, bare(pc), codeAt(cpu, pc), 0},
               {cpu.account, cpu.addresses.pageTables()});
    }
    if (pc - cpu.vectors < VectorTableBytes && pc % VectorBytes == 0)
        enterException(cpu, pc);
    else
        finishBlock(cpu, pc);
}

void
Executor::finishBlock(Cpu &cpu, Addr resumes)
{
    if (!cpu.begun || cpu.begun != cpu.next)
        return;
    const Site &last = *cpu.begun;
    const Addr ahead = (resumes - last.pc - cpu.pcOffset) / InstructionBytes;
    // An access to a device, or a fault, may end a block early.
    if (last.inst->branch != Branch::None ||
        last.inst->special == Special::ExceptionReturn)
        retire(cpu, resumes);
    else if (ahead > 0 && ahead <= last.left)
        retireUpTo(cpu, &last + ahead);
}

void
Executor::enterException(Cpu &cpu, Addr pc)
{
    const Addr resumes = emulator::reg(emulator::Elr);
    cpu.pstateStale = true;
    readState(cpu);
    finishBlock(cpu, resumes);
    cpu.account = &accountOf(cpu);

    const Addr vector = pc - cpu.vectors;
    if (vector == UserSyncVector || vector == KernelSyncVector) {
        const model::Syndrome syndrome{
            static_cast<std::uint32_t>(emulator::reg(emulator::Esr))};
        if (syndrome.isSystemCall())
            return noteAsyncFault(cpu);
        if (syndrome.isTagCheckFault())
            ++cpu.account->executed.sync_tag_faults;
        if (vector == UserSyncVector)
            noteUserFault(cpu, resumes, syndrome);
    }
    if (vector >= UserSyncVector)
        noteAsyncFault(cpu);
    notify(cpu, {&ExceptionEntry, bare(pc), codeAt(cpu, pc), 0},
           {cpu.account});
}

void
Executor::noteAsyncFault(Cpu &cpu)
{
    // Linux clears the register only for a task that can set it.
    if (cpu.controls.modeAt(0) < model::Mode::Async ||
        !emulator::reg(emulator::Tfsre0))
        return;
    ++cpu.account->executed.async_tag_faults;
    lastFault.emplace().asynchronous = true;
}

void
Executor::noteUserFault(Cpu &cpu, Addr pc, model::Syndrome syndrome)
{
    lastFault = {pc, codeAt(cpu, pc), syndrome,
                 Pointer(emulator::reg(emulator::Far))};
    codePages.note(memory.ram, pc, lastFault->code);
}

Addr
Executor::codeAt(Cpu &cpu, Addr pc)
{
    model::Piece code;
    memory.place(cpu.addresses, Pointer(pc), InstructionBytes, code);
    return code.paddr;
}

[[gnu::noinline]] void
Executor::awaitTurn(Cpu &cpu, Addr pc)
{
    surroundings.turnEnds();
    turns.wake(cpu.id);
    if (turns.makeRoom(cpu.id))
        return;
    cpu.postponed = pc;
    emulator::endTurn(cpu.id);
}

[[gnu::always_inline]] inline void
Executor::enterBlock(Cpu &cpu, const Site &first, Addr pc)
{
    // A block never leaves its page.
    const Addr code = codeAt(cpu, pc);
    cpu.next = &first;
    for (unsigned i = 0; i < first.left; i += 2)
        model::prefetchOnHost(&first + i);
    cpu.pcOffset = pc - first.pc;
    cpu.codeOffset = code - first.pc;
    turns.spend(cpu.id, first.left);
    gauge.count(cpu.id, first.left);
    if (!processor.timing()) {
        for (Addr line = lineOf(code);
             line < code + first.left * InstructionBytes; line += LineBytes)
            processor.warmCode(cpu.id, bare(pc), line);
    }
    if (first.watched)
        begin(cpu, first);
}

[[gnu::always_inline]] inline void
Executor::begin(Cpu &cpu, const Site &site)
{
    const Instruction &inst = *site.inst;
    cpu.begun = &site;
    cpu.registers.reach(site);
    if (site.path == Site::Path::NoAccess)
        return cpu.registers.leave(site);
    if (inst.memory) {
        const MemoryOperand &operand = *inst.memory;
        Access &access = cpu.access;
        access.pointer =
            cpu.registers.pointerOf(operand, site.pc + cpu.pcOffset);
        access.kind = operand.kind;
        access.size = operand.bytes;
        access.checkedForm = operand.checkedForm;
        access.tagOp.reset();
        if (site.path == Site::Path::General && inst.tag)
            access.tagOp = inst.tag->op;
        cpu.placed = memory.place(cpu.addresses, access);
        cpu.checked = false;
        cpu.handling = model::Reporting::None;
        if (access.onTaggedPage())
            decideCheck(cpu, operand);
    } else if (inst.special != Special::None) {
        beginSpecial(cpu, site);
    }
    cpu.registers.leave(site);
}

[[gnu::always_inline]] inline void
Executor::decideCheck(Cpu &cpu, const MemoryOperand &operand)
{
    const model::ThreadState state =
        cpu.controls.stateFor(cpu.access.pointer, operand.unprivileged);
    cpu.handling = costs.handling(state, cpu.access);
    cpu.checked = cpu.controls.counts(state, cpu.access);
}

[[gnu::noinline]] void
Executor::beginSpecial(Cpu &cpu, const Site &site)
{
    const Special special = site.inst->special;
    const unsigned rt = field(site.inst->word, 4, 0);
    cpu.pstateStale |=
        special == Special::SetTco || special == Special::ExceptionReturn;
    if (special == Special::HostCall)
        return surroundings.hostCall(cpu.id);
    if (cpu.controls.level == 0) // The rest are undefined there, or trapped.
        return;

    switch (special) {
    case Special::WriteControl:
        cpu.controlsStale = true;
        return;
    case Special::WriteUserSp:
        return surroundings.userSpWritten(cpu.id, rt);
    case Special::SendInterrupt:
        return turns.passSoon();
    case Special::InvalidateTlb:
        cpu.operand = emulator::xOrZero(rt);
        for (Cpu &each : cpus)
            each.addresses.forget();
        return;
    case Special::WaitForInterrupt:
        retire(cpu, 0);
        cpu.begun = nullptr;
        return turns.sleep(cpu.id);
    default:
        return;
    }
}

[[gnu::always_inline]] inline void
Executor::retireUpTo(Cpu &cpu, const Site *end)
{
    const Site *site = cpu.next;
    const std::uint64_t count = end - site;
    if ((site->watched && site->path == Site::Path::General) ||
        !regions.countUnlessChanging(count))
        return retireSingly(cpu, end);

    // Only the first site can be more than arithmetic.
    cpu.next = end;
    cpu.account->instructions += count;
    if (site->path == Site::Path::Access)
        retireAccess(cpu, stepOf(cpu, *site++, 0));
    if (!processor.timing())
        return;
    cpu.account->timedInstructions += count;
    for (; site < end; ++site)
        processor.time(cpu.id, stepOf(cpu, *site, 0), false);
}

[[gnu::noinline]] void
Executor::retireSingly(Cpu &cpu, const Site *end)
{
    while (cpu.next < end)
        retire(cpu, 0);
}

[[gnu::always_inline]] inline Step
Executor::stepOf(const Cpu &cpu, const Site &site, Addr successor)
{
    return {site.inst, bare(site.pc + cpu.pcOffset), site.pc + cpu.codeOffset,
            bare(successor)};
}

[[gnu::always_inline]] inline void
Executor::retire(Cpu &cpu, Addr successor)
{
    const Site &site = *cpu.next++;
    const Instruction &inst = *site.inst;
    const Step step = stepOf(cpu, site, successor);
    ++cpu.account->instructions;
    cpu.account->timedInstructions += processor.timing();
    if (inst.memory)
        retireAccess(cpu, step);
    else if (inst.notifies)
        retireNotifying(cpu, step);
    else if (processor.timing())
        processor.time(cpu.id, step);
    else if (inst.branch != Branch::None)
        processor.warmBranch(cpu.id, step);

    if (inst.special == Special::Marker)
        regions.marker(model::hintOf(inst.word));
    else
        regions.countInstruction();
}

[[gnu::always_inline]] inline void
Executor::retireAccess(Cpu &cpu, const Step &step)
{
    if (!cpu.placed) {
        if (processor.timing())
            processor.time(cpu.id, {&Nothing, step.pc, step.code, 0});
        return;
    }
    const Access &access = cpu.access;
    model::Counters &counters = cpu.account->executed;
    if (access.tagOp)
        ++(access.writes() ? counters.tag_stores : counters.tag_loads);
    if (cpu.checked)
        ++(access.writes() ? counters.checked_stores : counters.checked_loads);

    if (processor.timing())
        processor.time(cpu.id, step, access, cpu.handling);
    else
        processor.warm(cpu.id, *step.inst, access);
}

[[gnu::noinline]] void
Executor::retireNotifying(Cpu &cpu, const Step &step)
{
    const Instruction &inst = *step.inst;
    cpu.account = &accountOf(cpu);
    Effect effect{cpu.account};
    if (inst.special == Special::WaitForInterrupt)
        effect.account = nullptr;
    else if (inst.special == Special::WriteControl)
        effect.tables = cpu.addresses.pageTables();
    else if (inst.special == Special::InvalidateTlb)
        effect.invalidation =
            model::TlbInvalidation::decode(inst.word, cpu.operand);
    notify(cpu, step, effect);
}

void
Executor::notify(Cpu &cpu, const Step &step, const Effect &effect)
{
    if (processor.timing()) {
        cpu.effects.push_back(effect);
        return processor.time(cpu.id, step);
    }
    processor.warming.catchUp();
    apply(cpu.id, effect);
}

void
Executor::apply(unsigned core, const Effect &effect)
{
    ledger.switchTo(core, effect.account);
    if (effect.tables)
        processor.memory.of(core).tlb.switchTo(memory.ram, *effect.tables);
    for (unsigned other = 0; effect.invalidation && other < cpus.size();
         ++other) {
        if (other == core || effect.invalidation->broadcast)
            processor.memory.of(other).tlb.invalidate(*effect.invalidation);
    }
}

Account &
Executor::accountOf(const Cpu &cpu)
{
    return ledger.of(
        {surroundings.processOn(cpu.id), cpu.controls.level != 0});
}

} // namespace mtesim::quick::system
