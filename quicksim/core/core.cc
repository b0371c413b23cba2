#include "quicksim/core/core.hh"

#include <utility>

namespace mtesim::quick
{

namespace
{

/** From a result until its operation can commit. */
constexpr Cycle CommitCycles = 2;
constexpr unsigned ArchitecturalRegisters = 32;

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
    : context(context), width(context.settings.count("core.rename_width")),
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
                  queued -= calendar.pass(this->context.clock.now());
                  complete(ops[op], done);
              }}),
      tagOps(context.settings, context.counters),
      // An operation may look at a producer that committed a buffer ago.
      ops(2 * robEntries + Backlog),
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
    transfer.inst = step.inst;
    transfer.pc = step.pc;
    transfer.op = added;
    transfer.handling = handling;
    transfer.translated = Never;
    ops[added].transfer = &transfer;
    add(step);
    if (step.inst->writeBack)
        add({step.inst->writeBack, step.pc, step.code, step.next});
}

void
Core::runUntilHungry()
{
    Clock &clock = context.clock;
    for (wake(); !hungry(); tick()) {
        const Cycle next = std::min(clock.nextEvent(), activity.next());
        clock.advanceTo(std::max(next, clock.now() + 1));
    }
}

void
Core::dispatch()
{
    const Cycle now = context.clock.now();
    for (unsigned slots = width; dispatched < added; --slots) {
        if (queued >= queueEntries)
            return activity.at(calendar.nextIssue());
        if (slots == 0 || now < nextDispatch)
            return activity.at(std::max(nextDispatch, now + 1));
        Op &op = ops[dispatched];
        const Instruction &inst = *op.step.inst;
        if (!hasRoomFor(inst) || !frontEnd.supplies(op.step) ||
            (inOrder && !operandsReady(inst)))
            return;

        op.mispredicted =
            inst.branch != Branch::None && !frontEnd.follow(op.step);
        if (dispatched == oldest) // Commit has had its turn in this cycle.
            activity.nextCycle();
        if (inst.work >= Work::Load || inst.fencesStores ||
            !dispatchAtOnce(op, inst, now))
            dispatchToWait(op, inst, now);
        for (unsigned i = 0; i < inst.resultCount; ++i)
            writerOf[inst.results[i]] = dispatched;
        freeIntegers -= inst.integerResults;
        freeVectors -= inst.vectorResults;
        ++dispatched;
        if (inOrder && op.ready > now + 1)
            nextDispatch = op.ready - 1;
    }
}

bool
Core::hasRoomFor(const Instruction &inst) const
{
    return dispatched - oldest < robEntries &&
           inst.integerResults <= freeIntegers &&
           inst.vectorResults <= freeVectors &&
           !(usesLoadQueue(inst.work) && memory.loads.full()) &&
           !(usesStoreQueue(inst.work) && memory.stores.full());
}

bool
Core::operandsReady(const Instruction &inst) const
{
    for (unsigned i = 0; i < inst.sourceCount; ++i) {
        const Serial writer = writerOf[inst.sources[i]];
        if (writer >= oldest && ops[writer].done > context.clock.now() + 1)
            return false;
    }
    return true;
}

bool
Core::dispatchAtOnce(Op &op, const Instruction &inst, Cycle now)
{
    Cycle ready = now + 1;
    for (unsigned i = 0; i < inst.sourceCount; ++i) {
        const Serial writer = writerOf[inst.sources[i]];
        if (writer >= oldest)
            ready = std::max(ready, ops[writer].done);
    }
    if (ready == Never || op.mispredicted || inOrder)
        return false;
    op.ready = calendar.book(inst.work, ready);
    op.done = op.ready + calendar.latency(inst.work);
    ++queued;
    return true;
}

void
Core::dispatchToWait(Op &op, const Instruction &inst, Cycle now)
{
    op.ready = now + 1;
    op.done = Never;
    op.producerCount = op.resolved = 0;
    op.needsAddress = false;
    op.firstWaiter = NoLink;

    for (unsigned i = 0; i < inst.addressSources; ++i)
        dependOn(op, writerOf[inst.sources[i]]);
    op.addressProducers = op.producerCount;
    if (usesLoadQueue(inst.work)) {
        dependOn(op, lastAcquire);
        if (const Transfer *store = memory.loads.dispatch())
            dependOn(op, store->op);
    } else if (usesStoreQueue(inst.work)) {
        memory.stores.dispatch();
        op.needsAddress = op.producerCount > 0;
        if (!op.needsAddress)
            memory.addressAt(op.ready, *op.transfer);
    }
    for (unsigned i = inst.addressSources; i < inst.sourceCount; ++i)
        dependOn(op, writerOf[inst.sources[i]]);

    if (inst.fencesStores)
        memory.stores.fence();
    if (inst.acquires)
        lastAcquire = dispatched;
    if (inst.serialises)
        frontEnd.stop();
    queued += !runsAtHead(inst.work);
    if (op.producerCount == 0)
        issue(op);
    else
        schedule(op, dispatched & LinkMask);
}

void
Core::dependOn(Op &op, Serial producer)
{
    if (producer < oldest)
        return;
    // A store's data must not hold up its address.
    const Cycle done = ops[producer].done;
    if (done == Never || op.needsAddress)
        op.producers[op.producerCount++] = producer & LinkMask;
    else
        op.ready = std::max(op.ready, done);
}

[[gnu::noinline]] void
Core::schedule(Op &op, Link self)
{
    for (;; ++op.resolved) {
        if (op.needsAddress && op.resolved == op.addressProducers) {
            op.needsAddress = false;
            memory.addressAt(std::max(op.ready, context.clock.now() + 1),
                             *op.transfer);
        }
        if (op.resolved == op.producerCount)
            break;
        Op &producer = ops[op.producers[op.resolved]];
        if (producer.done == Never) {
            op.nextWaiter = NoLink;
            (producer.firstWaiter == NoLink
                 ? producer.firstWaiter
                 : ops[producer.lastWaiter].nextWaiter) = self;
            producer.lastWaiter = self;
            return;
        }
        op.ready = std::max(op.ready, producer.done);
    }

    issue(op);
}

[[gnu::always_inline]] inline void
Core::issue(Op &op)
{
    const Work work = op.step.inst->work;
    if (runsAtHead(work))
        return;
    op.ready = calendar.book(work, op.ready);
    if (queued >= queueEntries) // Dispatch is waiting for this entry.
        activity.at(op.ready);
    if (usesLoadQueue(work))
        memory.addressAt(op.ready + calendar.latency(work) - 1, *op.transfer);
    else
        complete(op, op.ready + calendar.latency(work));
}

[[gnu::always_inline]] inline void
Core::complete(Op &op, Cycle done)
{
    op.done = done;
    if (&op == &ops[oldest])
        activity.at(done + CommitCycles);
    if (inOrder)
        activity.at(std::max(done - 1, context.clock.now() + 1));
    if (op.mispredicted)
        frontEnd.restart(done);
    for (Link link = op.firstWaiter; link != NoLink;) {
        Op &waiter = ops[link];
        schedule(waiter, std::exchange(link, waiter.nextWaiter));
    }
}

void
Core::commit()
{
    const Cycle now = context.clock.now();
    for (unsigned slots = width; oldest < dispatched; --slots) {
        if (slots == 0)
            return activity.nextCycle();
        Op &op = ops[oldest];
        const Instruction &inst = *op.step.inst;
        if (op.done == Never && runsAtHead(inst.work))
            startAtHead(op);
        if (op.done == Never)
            return;
        if (op.done + CommitCycles > now)
            return activity.at(op.done + CommitCycles);
        if (inst.work >= Work::Irg && !passesGate(op))
            return;
        retire(op);
    }
}

void
Core::startAtHead(Op &op)
{
    const Instruction &inst = *op.step.inst;
    if (inst.work == Work::Barrier) {
        if (!inst.releases || memory.stores.drained())
            complete(op, context.clock.now() + 1);
    } else if (op.transfer->translated != Never &&
               !std::exchange(headStarted, true)) {
        memory.stores.commit();
    }
}

bool
Core::passesGate(const Op &op)
{
    const Cycle now = context.clock.now();
    const Instruction &inst = *op.step.inst;
    const bool stores = usesStoreQueue(inst.work);
    if (stores && op.transfer->translated == Never)
        return false;
    if (!inst.tag && !(stores && op.transfer->awaitsCheck))
        return true;

    headCouldCommit = std::min(headCouldCommit, now);
    if (headMayCommit == Never) {
        if (inst.tag) {
            headMayCommit = tagOps.pass({inst.tag->op, op.ready, now});
            context.trace(Topic::MteTagOps, "[%lu] %s waits %lu cycles",
                          oldest, nameOf(inst.tag->op), headMayCommit - now);
        } else if (op.transfer->tagReadsPending == 0) {
            headMayCommit = memory.storeCheck.check(
                {op.transfer->tagsArrived, headCouldCommit});
            context.trace(Topic::MteStoreCheck, "[%lu] Store waits %lu cycles",
                          oldest, headMayCommit - headCouldCommit);
        } else {
            return false;
        }
    }
    if (headMayCommit > now) {
        activity.at(headMayCommit);
        return false;
    }
    headCouldCommit = headMayCommit = Never;
    return true;
}

void
Core::retire(const Op &op)
{
    const Instruction &inst = *op.step.inst;
    ++oldest;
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
