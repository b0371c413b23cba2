#include "quicksim/timing/core/core.hh"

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

} // namespace

Core::Core(Context &context, Hierarchy &hierarchy, unsigned id)
    : context(context), id(id),
      width(context.settings.count("core.rename_width")),
      robEntries(context.settings.count("core.rob_entries")),
      queueEntries(context.settings.count("core.issue_queue")),
      inOrder(context.settings.flag("core.in_order")),
      calendar(context.settings),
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
      ops(robEntries + Backlog), links(robEntries * MaxProducers),
      freeIntegers(context.settings.count("core.int_registers") -
                   ArchitecturalRegisters),
      freeVectors(context.settings.count("core.vector_registers") -
                  ArchitecturalRegisters)
{}

void
Core::add(const Step &step, const Access &access, model::Reporting handling)
{
    Transfer &transfer = usesLoadQueue(step.inst->work)
                             ? memory.loads[memory.loads.add()]
                             : memory.stores[memory.stores.add()];
    transfer.access = access;
    transfer.access.vectorData = step.inst->vectorData;
    transfer.inst = step.inst;
    transfer.pc = step.pc;
    transfer.seqNum = added;
    transfer.handling = handling;
    transfer.translated = Never;
    ops[added].transfer = &transfer;
    add(step);
    if (step.inst->sequel)
        add({step.inst->sequel, step.pc, step.code, step.next});
}

[[gnu::always_inline]] inline void
Core::runCycle()
{
    if (!activity.take())
        return;
    const Cycle now = context.clock.now();
    if (memory.tick() && waitsFor == Shortage::StoreQueue)
        waitsFor = Shortage::None;
    if (now >= nextCommit)
        commit(now);
    if (waitsFor == Shortage::None)
        dispatch(now);
}

// Unlike runCycle(), this is not inlined, so other files can call it.
void
Core::tick()
{
    runCycle();
}

void
Core::runUntilHungry()
{
    Clock &clock = context.clock;
    for (wake(); !hungry(); runCycle()) {
        const Cycle next = std::min(clock.nextEvent(), activity.next());
        clock.advanceTo(std::max(next, clock.now() + 1));
    }
}

[[gnu::always_inline]] inline void
Core::dispatch(Cycle now)
{
    passIssued();
    for (unsigned slots = width; dispatched < added; --slots) {
        if (queued >= queueEntries)
            return activity.at(calendar.nextIssue());
        if (slots == 0)
            return activity.nextCycle();
        Op &op = ops[dispatched];
        const Instruction &inst = *op.step.inst;
        if (inOrder && now < nextDispatch)
            return activity.at(nextDispatch);
        if (const Shortage lack = shortageFor(inst); lack != Shortage::None) {
            waitsFor = lack;
            return;
        }
        const bool stalls = inOrder && !inst.merges;
        if (!frontEnd.supplies(op.step) || (stalls && !operandsReady(inst)))
            return;

        if (op.mispredicted)
            frontEnd.stop();
        else if (inst.branch != Branch::None)
            frontEnd.follow(op.step);
        if (dispatched == oldest) // Commit has had its turn in this cycle.
            commitAt(now + 1);
        enter(op, inst, now);
        ++dispatched;
        if (stalls && op.ready > now + 1)
            nextDispatch = op.ready - 1;
    }
}

[[gnu::always_inline]] inline Core::Shortage
Core::shortageFor(const Instruction &inst) const
{
    if (dispatched - oldest == robEntries ||
        inst.integerResults > freeIntegers || inst.vectorResults > freeVectors)
        return Shortage::FreedByCommit;
    if (inst.work < Work::Load)
        return Shortage::None;
    if (usesLoadQueue(inst.work))
        return memory.loads.full() ? Shortage::FreedByCommit : Shortage::None;
    return usesStoreQueue(inst.work) && memory.stores.full()
               ? Shortage::StoreQueue
               : Shortage::None;
}

bool
Core::operandsReady(const Instruction &inst) const
{
    for (unsigned i = 0; i < inst.sourceCount; ++i) {
        if (readyAt[inst.sources[i]] > context.clock.now() + 1)
            return false;
    }
    return true;
}

[[gnu::always_inline]] inline void
Core::enter(Op &op, const Instruction &inst, Cycle now)
{
    const Work work = inst.work;
    op.ready = now + 1;
    op.done = Never;
    op.unknown = 0;
    op.firstWaiter = nullptr;
    op.endOfWaiters = &op.firstWaiter;

    unsigned source = 0;
    if (work >= Work::Load) {
        enterMemory(op, inst);
        source = inst.addressSources;
    }
    for (const unsigned end = inst.sourceCount; source < end; ++source)
        dependOnRegister(op, inst.sources[source], false);
    if (inst.fencesStores)
        memory.stores.fence();

    Cycle done = Never;
    queued += !runsAtHead(work);
    if (op.unknown == 0 && work < Work::Load && !op.mispredicted && !inOrder) {
        // The common case, which needs none of issue()'s notifications.
        op.ready = calendar.book(work, op.ready);
        op.done = done = op.ready + calendar.latency(work);
    } else if (op.unknown == 0) {
        issue(op, work);
        done = op.done;
    }

    for (unsigned i = 0, end = inst.resultCount; i < end; ++i) {
        readyAt[inst.results[i]] = done;
        writerOf[inst.results[i]] = &op;
    }
    freeIntegers -= inst.integerResults;
    freeVectors -= inst.vectorResults;
}

[[gnu::always_inline]] inline void
Core::enterMemory(Op &op, const Instruction &inst)
{
    const bool stores = usesStoreQueue(inst.work);
    for (unsigned i = 0, end = inst.addressSources; i < end; ++i)
        dependOnRegister(op, inst.sources[i], stores);
    if (stores) {
        const Serial reader = memory.stores.dispatch();
        op.addressReady = op.ready;
        op.unknownInAddress = op.unknown;
        if (op.unknown == 0)
            memory.storeAddressAt(op.ready, *op.transfer);
        if (reader)
            dependOnOperation(op, reader);
    } else if (usesLoadQueue(inst.work)) {
        dependOnOperation(op, lastAcquire);
        if (const Transfer *store = memory.loads.dispatch())
            dependOnOperation(op, store->seqNum);
    }
    if (inst.acquires)
        lastAcquire = dispatched;
    if (inst.serialises)
        frontEnd.stop();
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
    if (producer < oldest)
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

[[gnu::always_inline]] inline void
Core::issue(Op &op, Work work)
{
    if (runsAtHead(work))
        return;
    op.ready = calendar.book(work, op.ready);
    if (queued >= queueEntries) // Dispatch is waiting for this entry.
        activity.at(op.ready);
    const Cycle done = op.ready + calendar.latency(work);
    if (work < Work::Load)
        complete(op, done);
    else if (!usesLoadQueue(work))
        complete(op, memory.stores.execute(*op.transfer, done));
    else if (memory.loads.resolveEarly(*op.transfer, done - 1))
        complete(op, done + memory.loads.extraCycles(*op.transfer));
    else
        memory.addressAt(done - 1, *op.transfer);
}

[[gnu::always_inline]] inline void
Core::complete(Op &op, Cycle done)
{
    op.done = done;
    const Instruction &inst = *op.step.inst;
    for (unsigned i = 0, end = inst.resultCount; i < end; ++i) {
        if (writerOf[inst.results[i]] == &op)
            readyAt[inst.results[i]] = done;
    }
    if (&op == &ops[oldest])
        commitAt(done + CommitCycles);
    if (inOrder)
        activity.at(std::max(done - 1, context.clock.now() + 1));
    if (op.mispredicted)
        frontEnd.restart(done);
    if (op.firstWaiter)
        wakeConsumers(op.firstWaiter, done);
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
        if (--op.unknown == 0)
            issue(op, op.step.inst->work);
    }
}

[[gnu::always_inline]] inline void
Core::commit(Cycle now)
{
    for (unsigned slots = width; oldest < dispatched; --slots) {
        if (slots == 0)
            return activity.nextCycle();
        Op &op = ops[oldest];
        const Instruction &inst = *op.step.inst;
        if (op.done == Never) {
            if (runsAtHead(inst.work))
                return startAtHead(op);
            break;
        }
        if (op.done + CommitCycles > now)
            return commitAt(op.done + CommitCycles);
        if (inst.work >= Work::Irg && !mayCommit(op))
            return;
        context.profile.commit(id, op.step.pc, now);
        retire(inst);
    }
    nextCommit = Never;
}

void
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
        memory.stores.commit();
    }
}

[[gnu::always_inline]] inline bool
Core::mayCommit(const Op &op)
{
    const Instruction &inst = *op.step.inst;
    if (inst.work == Work::Barrier)
        return true;
    model::CheckUnit &checks = memory.checks();
    if (usesLoadQueue(inst.work) && !inst.tag && !checks.mayDelayLoads())
        return op.transfer->awaited == 0;
    if (usesStoreQueue(inst.work) && op.transfer->translated == Never)
        return false;

    const Cycle now = context.clock.now();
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
    model::CheckedAccess irg{{}, oldest, op.step.pc};
    irg.access.tagOp = model::TagOp::Irg;
    irg.executed = op.ready;
    return memory.checks().atHead(irg, context.clock.now());
}

void
Core::retire(const Instruction &inst)
{
    ++oldest;
    if (waitsFor == Shortage::FreedByCommit)
        waitsFor = Shortage::None;
    freeIntegers += inst.integerResults;
    freeVectors += inst.vectorResults;
    if (inst.work < Work::Load)
        return;
    if (usesLoadQueue(inst.work))
        memory.loads.commit();
    else if (inst.work == Work::Atomic)
        headStarted = false;
    else if (inst.work != Work::Barrier)
        memory.stores.commit();
    else if (inst.serialises)
        frontEnd.restart(context.clock.now());
}

} // namespace mtesim::quick
