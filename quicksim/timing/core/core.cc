#include "quicksim/timing/core/core.hh"

#include <stdexcept>
#include <utility>

namespace mtesim::quick
{

namespace
{

/** From a result until its operation can commit. */
constexpr Cycle CommitCycles = 2;
constexpr unsigned ArchitecturalRegisters = 32;
/** A load may also depend on a barrier and on a store. */
constexpr std::size_t MaxProducers = Instruction::MaxSources + 2;

bool
usesLoadQueue(Work work)
{
    return work == Work::Load || work == Work::Prefetch;
}

bool
usesStoreQueue(Work work)
{
    return work >= Work::Store && work <= Work::Atomic;
}

bool
runsAtHead(Work work)
{
    return work >= Work::Atomic;
}

/** The first few are visited even if unused, which costs less than to ask. */
template <typename Visit>
[[gnu::always_inline]] inline void
forEachResult(const Instruction &inst, Visit visit)
{
    for (unsigned i = 0; i < Instruction::FewResults; ++i)
        visit(inst.results[i]);
    if (inst.resultCount > Instruction::FewResults) {
        for (unsigned i = Instruction::FewResults; i < inst.results.size();
             ++i)
            visit(inst.results[i]);
    }
}

} // namespace

Core::Core(Context &context, Hierarchy &hierarchy, unsigned id)
    : context(context), id(id),
      width(context.settings.count("core.rename_width")),
      robEntries(context.settings.count("core.rob_entries")),
      queueEntries(context.settings.count("core.issue_queue")),
      inOrder(context.settings.flag("core.in_order")),
      profiled(context.profile.isEnabled()), calendar(context.settings),
      activity(context.clock, calendar.span + FrontEnd::LongestWait),
      frontEnd(context, hierarchy.of(id), activity),
      memory(context, hierarchy, activity,
             {id, Backlog, calendar.span,
              [this](Serial op, Cycle done) {
                  // Memory may answer in a cycle that the core has not yet
                  // run.
                  passIssued();
                  complete(ops[op], done);
              }}),
      ops(robEntries + Backlog + 1), links(robEntries * MaxProducers),
      free(Resources::RobEntry, robEntries)
{
    for (Serial serial = 0; serial < ops.size(); ++serial)
        ops[serial].next = &ops[serial + 1];
    oldest->serial = 1;

    const Settings &settings = context.settings;
    free += {Resources::LoadQueueEntry, settings.count("core.load_queue")};
    free += {Resources::IntegerRegister,
             settings.count("core.int_registers") - ArchitecturalRegisters};
    free += {Resources::VectorRegister,
             settings.count("core.vector_registers") - ArchitecturalRegisters};
}

template <bool InOrder>
[[gnu::always_inline]] inline void
Core::runCycle(Cycle now)
{
    if (!activity.take(now))
        return;
    if (memory.tick(now))
        blocked = false;
    if (now >= nextCommit)
        commit(now);
    if (!blocked)
        dispatch<InOrder>(now);
}

void
Core::tick()
{
    if (inOrder)
        runCycle<true>(context.clock.now());
    else
        runCycle<false>(context.clock.now());
}

void
Core::runUntilHungry()
{
    if (inOrder)
        runWhileFed<true>();
    else
        runWhileFed<false>();
}

template <bool InOrder>
[[gnu::noinline]] void
Core::runWhileFed()
{
    Clock &clock = context.clock;
    wake();
    for (Cycle now = clock.now(); !hungry();) {
        // The next cycle is the usual answer, and the host need not wait for
        // it.
        if (!activity.isActive(++now)) {
            now = std::max(now, std::min(clock.nextEvent(), activity.next()));
            if (now == Never)
                throw std::logic_error("the core waits for nothing");
        }
        clock.advanceTo(now);
        runCycle<InOrder>(now);
    }
}

template <bool InOrder>
[[gnu::always_inline]] inline void
Core::dispatch(Cycle now)
{
    queued -= calendar.pass(now);
    for (unsigned slots = width; undispatched != unadded; --slots) {
        if (queued >= queueEntries)
            return activity.at(calendar.nextIssue());
        if (slots == 0)
            return activity.soon(now + 1);
        Op &op = *undispatched;
        const Instruction &inst = *op.step.inst;
        if (InOrder && now < nextDispatch)
            return activity.at(nextDispatch);
        if (InOrder && awaitsMiss(inst))
            return;
        if (!free.cover(inst.takes) ||
            (usesStoreQueue(inst.work) && memory.stores.full())) {
            blocked = true;
            return;
        }
        const bool stalls = InOrder && !inst.merges;
        if (!frontEnd.supplies(op.step, now) ||
            (stalls && operandsReady(inst, now + 1) > now + 1))
            return;

        if (inst.branch != Branch::None) {
            if (op.mispredicted)
                frontEnd.stop();
            else
                frontEnd.follow(op.step, now);
        }
        if (&op == oldest) // Commit has had its turn in this cycle.
            commitAt(now + 1);
        free -= inst.takes;
        if (!enterKnown<InOrder>(op, inst, now))
            enter(op, inst, now);
        if (stalls && op.ready > now + 1)
            nextDispatch = op.ready - 1;
        if (InOrder && inst.work == Work::Store &&
            !memory.translates(*op.transfer))
            untranslated = op.transfer;
        undispatched = op.next;
    }
}

[[gnu::always_inline]] inline bool
Core::awaitsMiss(const Instruction &inst)
{
    if (untranslated && untranslated->translated == Never)
        return true;
    untranslated = nullptr;
    // Without renaming, a register has one pending writer at most.
    bool pending = false;
    for (unsigned i = 0; i < inst.resultCount; ++i)
        pending |= readyAt[inst.results[i]] == Never;
    return pending && !inst.merges;
}

[[gnu::always_inline]] inline Cycle
Core::operandsReady(const Instruction &inst, Cycle earliest) const
{
    for (unsigned i = 0; i < Instruction::FewSources; ++i)
        earliest = std::max(earliest, readyAt[inst.sources[i]]);
    for (unsigned i = Instruction::FewSources;
         inst.form == Form::General && i < inst.sourceCount; ++i)
        earliest = std::max(earliest, readyAt[inst.sources[i]]);
    return earliest;
}

template <bool InOrder>
[[gnu::always_inline]] inline bool
Core::enterKnown(Op &op, const Instruction &inst, Cycle now)
{
    const Form form = inst.form;
    if (form == Form::General)
        return false;
    const Cycle ready = operandsReady(inst, now + 1);
    if (ready == Never)
        return false;

    ++queued;
    if (form == Form::Arithmetic) {
        const Work work = inst.work;
        const Cycle issued = calendar.book(work, ready);
        const Cycle done = op.done = issued + calendar.latency(work);
        for (unsigned i = 0; i < Instruction::FewResults; ++i)
            readyAt[inst.results[i]] = done;
        if (InOrder || op.mispredicted) {
            op.ready = issued;
            if (queued >= queueEntries)
                activity.at(issued);
            wakeStages(op, done);
        }
        return true;
    }

    op.ready = ready;
    op.unknown = 0;
    if (form == Form::Load) {
        enterLoad(op, Work::Load);
        issueEntered(op, inst, Work::Load);
    } else {
        const Reg index = inst.addressSources > 1 ? inst.sources[1] : NoSource;
        op.addressReady =
            std::max({now + 1, readyAt[inst.sources[0]], readyAt[index]});
        op.unknownInAddress = 0;
        enterStore(op);
        issueEntered(op, inst, Work::Store);
    }
    return true;
}

[[gnu::noinline]] void
Core::enter(Op &op, const Instruction &inst, Cycle now)
{
    const Work work = inst.work;
    op.ready = now + 1;
    op.unknown = 0;

    unsigned source = 0;
    if (work >= Work::Load) {
        const bool stores = usesStoreQueue(work);
        for (const unsigned end = inst.addressSources; source < end; ++source)
            dependOnRegister(op, inst.sources[source], stores);
        if (stores) {
            op.addressReady = op.ready;
            op.unknownInAddress = op.unknown;
            enterStore(op);
        } else if (usesLoadQueue(work)) {
            enterLoad(op, work);
        }
        if (inst.acquires)
            lastAcquire = op.serial;
        if (inst.serialises)
            frontEnd.stop();
    }
    for (const unsigned end = inst.sourceCount; source < end; ++source)
        dependOnRegister(op, inst.sources[source], false);
    if (inst.fencesStores)
        memory.stores.fence();

    queued += !runsAtHead(work);
    if (op.unknown == 0 && work < Work::Load && !op.mispredicted && !inOrder) {
        op.ready = calendar.book(work, op.ready);
        setResults(op, inst, op.ready + calendar.latency(work));
    } else {
        issueEntered(op, inst, work);
    }
}

[[gnu::always_inline]] inline void
Core::enterLoad(Op &op, Work work)
{
    dependOnOperation(op, lastAcquire);
    if (const Transfer *store = memory.loads.dispatch(*op.transfer, work))
        dependOnOperation(op, store->seqNum);
}

[[gnu::always_inline]] inline void
Core::enterStore(Op &op)
{
    const Serial reader = memory.stores.dispatch(*op.transfer);
    if (op.unknownInAddress == 0)
        memory.storeAddressAt(op.addressReady, *op.transfer);
    if (!inOrder)
        dependOnOperation(op, reader);
}

[[gnu::always_inline]] inline void
Core::issueEntered(Op &op, const Instruction &inst, Work work)
{
    const Cycle done = op.unknown == 0 ? issue(op, work, op.ready) : Never;
    setResults(op, inst, done);
    if (done != Never)
        wakeStages(op, done);
}

[[gnu::always_inline]] inline void
Core::setResults(Op &op, const Instruction &inst, Cycle done)
{
    op.done = done;
    forEachResult(inst, [&](Reg reg) { readyAt[reg] = done; });
    if (done != Never)
        return;
    forEachResult(inst, [&](Reg reg) { writerOf[reg] = &op; });
    op.firstWaiter = nullptr;
    op.endOfWaiters = &op.firstWaiter;
}

[[gnu::always_inline]] inline void
Core::dependOnRegister(Op &op, Reg reg, bool for_address)
{
    if (readyAt[reg] == Never)
        await(op, *writerOf[reg], for_address);
    else
        op.ready = std::max(op.ready, readyAt[reg]);
}

[[gnu::always_inline]] inline void
Core::dependOnOperation(Op &op, Serial producer)
{
    if (producer < oldest->serial)
        return;
    if (ops[producer].done == Never)
        await(op, ops[producer], false);
    else
        op.ready = std::max(op.ready, ops[producer].done);
}

[[gnu::always_inline]] inline void
Core::await(Op &op, Op &producer, bool for_address)
{
    Link &link = links[linksUsed++];
    link = {&op, nullptr, for_address};
    *std::exchange(producer.endOfWaiters, &link.next) = &link;
    ++op.unknown;
}

[[gnu::always_inline]] inline Cycle
Core::issue(Op &op, Work work, Cycle earliest)
{
    if (runsAtHead(work))
        return Never;
    if (work == Work::Load)
        earliest = memory.loads.bookForwarding(*op.transfer, earliest);
    op.ready = calendar.book(work, earliest);
    if (queued >= queueEntries) // Dispatch is waiting for this entry.
        activity.at(op.ready);
    const Cycle done = op.ready + calendar.latency(work);
    if (work < Work::Load)
        return done;
    if (!usesLoadQueue(work))
        return memory.issueStore(*op.transfer, op.ready, done);
    if (memory.loads.resolveEarly(*op.transfer, done - 1))
        return done + memory.loads.extraCycles(*op.transfer);
    memory.addressAt(done - 1, *op.transfer);
    return Never;
}

[[gnu::always_inline]] inline void
Core::complete(Op &op, Cycle done)
{
    op.done = done;
    // A younger writer leaves either its time or itself in the register.
    forEachResult(*op.step.inst, [&](Reg reg) {
        const Cycle known = readyAt[reg];
        readyAt[reg] =
            ((known == Never) & (writerOf[reg] == &op)) ? done : known;
    });
    wakeStages(op, done);
    if (op.firstWaiter)
        wakeConsumers(op.firstWaiter, done);
}

[[gnu::always_inline]] inline void
Core::wakeStages(const Op &op, Cycle done)
{
    if (&op == oldest)
        commitAt(done + CommitCycles);
    if (inOrder)
        activity.at(std::max(done - 1, context.clock.now() + 1));
    if (op.mispredicted)
        frontEnd.restart(done);
}

[[gnu::noinline]] void
Core::wakeConsumers(const Link *link, Cycle done)
{
    for (; link; link = link->next) {
        Op &op = *link->waiter;
        op.ready = std::max(op.ready, done);
        if (link->forAddress) {
            op.addressReady = std::max(op.addressReady, done);
            if (--op.unknownInAddress == 0)
                memory.storeAddressAt(
                    std::max(op.addressReady, context.clock.now() + 1),
                    *op.transfer);
        }
        if (--op.unknown > 0)
            continue;
        if (const Cycle result =
                issue(op, op.step.inst->work,
                      std::max(op.ready, calendar.firstOpen()));
            result != Never)
            complete(op, result);
    }
}

[[gnu::always_inline]] inline void
Core::commit(Cycle now)
{
    for (unsigned slots = width; oldest != undispatched; --slots) {
        if (slots == 0)
            return activity.soon(now + 1);
        Op &op = *oldest;
        const Instruction &inst = *op.step.inst;
        if (op.done > now - CommitCycles) {
            if (op.done != Never)
                commitAt(op.done + CommitCycles);
            else if (runsAtHead(inst.work))
                startAtHead(op);
            else
                nextCommit = Never;
            return;
        }
        if (inst.work >= Work::Irg) {
            if (!mayCommit(op, now))
                return;
            if (inst.work >= Work::Store)
                retire(inst, now);
        }
        if (profiled)
            context.profile.commit(
                id, context.fullSystem() ? op.step.code : op.step.pc, now);
        free += inst.takes;
        blocked = false;
        oldest = op.next;
    }
    nextCommit = Never;
}

[[gnu::noinline]] void
Core::startAtHead(Op &op)
{
    const Instruction &inst = *op.step.inst;
    if (inst.idles && op.step.next > 0) {
        if (std::exchange(headStarted, true))
            return;
        context.clock.after(op.step.next, [this, &op] {
            headStarted = false;
            passIssued();
            complete(op, context.clock.now() + 1);
        });
    } else if (inst.work == Work::Barrier) {
        if (!inst.releases || memory.stores.drained()) {
            passIssued();
            complete(op, context.clock.now() + 1);
        }
    } else if (op.transfer->translated != Never &&
               !std::exchange(headStarted, true)) {
        memory.stores.commit(context.clock.now());
    }
}

[[gnu::always_inline]] inline bool
Core::mayCommit(const Op &op, Cycle now)
{
    const Form form = op.step.inst->form;
    model::CheckUnit &checks = memory.checks();
    if (form == Form::Load && !checks.mayDelayLoads())
        return op.transfer->awaited == 0;
    if (form != Form::Store || op.transfer->onCheckPath ||
        checks.mayDelayStores())
        return checksAllowCommit(op, now);
    if (op.transfer->translated == Never)
        return false;
    checks.untrackedStoreCommitted();
    return true;
}

[[gnu::noinline]] bool
Core::checksAllowCommit(const Op &op, Cycle now)
{
    const Instruction &inst = *op.step.inst;
    if (inst.work == Work::Barrier)
        return true;
    model::CheckUnit &checks = memory.checks();
    if (usesLoadQueue(inst.work) && !inst.tag && !checks.mayDelayLoads())
        return op.transfer->awaited == 0;
    if (usesStoreQueue(inst.work) && op.transfer->translated == Never)
        return false;

    Cycle cycle = 0;
    if (inst.work == Work::Irg) {
        cycle = irgAtHead(op);
    } else {
        op.transfer->executed = op.ready;
        cycle = checks.atHead(*op.transfer, now);
    }
    if (cycle > now && cycle != Never)
        commitAt(cycle);
    return cycle <= now;
}

Cycle
Core::irgAtHead(const Op &op)
{
    model::CheckedAccess irg{{}, op.serial, op.step.pc};
    irg.access.tagOp = model::TagOp::Irg;
    irg.executed = op.ready;
    return memory.checks().atHead(irg, context.clock.now());
}

[[gnu::always_inline]] inline void
Core::retire(const Instruction &inst, Cycle now)
{
    if (inst.work < Work::Atomic)
        memory.stores.commit(now);
    else if (inst.work == Work::Atomic)
        headStarted = false;
    else
        retireBarrier(inst, now);
}

[[gnu::noinline]] void
Core::retireBarrier(const Instruction &inst, Cycle now)
{
    if (inst.serialises)
        frontEnd.restart(now);
    if (inst.notifies)
        context.committed(id);
}

} // namespace mtesim::quick
