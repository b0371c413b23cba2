#include "model/checks/check_unit.hh"

#include <algorithm>
#include <stdexcept>

namespace mtesim::model
{

namespace
{

/** A longer delay is a plug-in's mistake, and would hang the simulation. */
constexpr Cycle LongestRuleDelay = 1'000'000'000;

std::vector<std::unique_ptr<CheckRule>>
makeRules(const CheckUnit::Params &params)
{
    if (!params.settings.flag("mte.timing"))
        return {};
    return CheckRules::makeAll(
        {params.settings, params.counters, params.core});
}

} // namespace

CheckUnit::CheckUnit(const Params &params)
    : forwarding(params.settings), slots(params.settings),
      ports(params.settings), counters(params.counters), trace(params.trace),
      replaysPartialOverlaps(params.replaysPartialOverlaps),
      storeCheck(params.settings, params.counters),
      tagOps(params.settings, params.counters), rates(params.settings),
      rules(makeRules(params)),
      delaysLoads(rates.limitLoads() || !rules.empty()),
      delaysStores(rates.limitStores() || !rules.empty())
{}

bool
CheckUnit::rulesReadTags(const CheckedAccess &store)
{
    bool reads = true;
    for (const auto &rule : rules)
        reads &= rule->readsTags(store);
    return reads;
}

TagReadOutcome
CheckUnit::holdTagRead(TagRead &read, Cycle now, Stall::Cause cause)
{
    const bool for_slot = cause == Stall::CheckSlot;
    if (read.stall.switchTo(cause, now, counters)) {
        trace(for_slot ? Topic::MteCheckSlots : Topic::MtePorts,
              "[sn:%lu] %s waits", read.seqNum,
              for_slot ? "Store" : "Tag read");
    }
    read.stall.countUntil(now + 1, counters);
    return for_slot ? TagReadOutcome::NoSlot : TagReadOutcome::NoPort;
}

ForwardingBlock
CheckUnit::judge(const CheckedAccess &load, const CheckedAccess &store) const
{
    const ForwardingBlock block = forwarding.judge(
        {load.access, load.handling}, {store.access, store.handling});
    if (block != ForwardingBlock::None || rules.empty() ||
        !Forwarding::overlaps(load.access, store.access))
        return block;
    for (const auto &rule : rules) {
        if (!rule->allowsForwarding(load, store))
            return ForwardingBlock::Rule;
    }
    return ForwardingBlock::None;
}

CheckUnit::Dependence
CheckUnit::dependence(const CheckedAccess &load, const OlderStore &older,
                      Cycle issued, LoadHold &hold) const
{
    hold.block = blockBetween(load, older.store);
    hold.delay = forwarding.delayOf(hold.block, older.store.handling);
    if (hold.block != ForwardingBlock::None &&
        hold.end(older.dataReady, false, issued) > issued)
        return Dependence::Holds;
    hold.block = ForwardingBlock::None;

    const Access &store = older.store.access;
    if (load.access.kind != AccessKind::Load || !store.writesData() ||
        !Forwarding::overlaps(load.access, store))
        return Dependence::None;
    if (!forwarding.enabled())
        return Dependence::Holds;
    if (older.canForward && Forwarding::supplies(store, load.access))
        return Dependence::Forwards;
    return replaysPartialOverlaps ? Dependence::None : Dependence::Holds;
}

void
CheckUnit::holdLoad(const CheckedAccess &load, const CheckedAccess *store,
                    Cycle now, LoadHold &hold)
{
    hold.forSlot = !store;
    hold.paddr = load.access.pieces[0].paddr;
    if (!store) {
        if (hold.stall.switchTo(Stall::CheckSlot, now, counters))
            trace(Topic::MteCheckSlots, "[sn:%lu] Load waits", load.seqNum);
    } else if (hold.block == ForwardingBlock::None) {
        hold.stall.switchTo(Stall::None, now, counters);
    } else if (hold.stall.switchTo(Stall::Forwarding, now, counters)) {
        trace(Topic::MteForwarding, "[sn:%lu] Load waits for [sn:%lu], %s",
              load.seqNum, store->seqNum, nameOf(hold.block));
    }
}

Cycle
CheckUnit::scheduleCommit(const CheckedAccess &op, Cycle could_commit)
{
    Cycle cycle = could_commit;
    if (op.access.tagOp)
        cycle = scheduleTagOp(op, *op.access.tagOp, could_commit);
    else if (op.access.kind != AccessKind::Load)
        cycle = scheduleStore(op, could_commit);
    else if (!op.access.continuation)
        cycle = std::max(cycle, rates.load(op.executed, op.checked()));

    if (!rules.empty() && op.involvesTags()) {
        for (const auto &rule : rules)
            cycle = std::max(cycle, rule->commitCycle(op, cycle));
        if (cycle - could_commit > LongestRuleDelay)
            throw std::range_error("a plug-in's commitCycle() asks for a "
                                   "delay of over a billion cycles");
    }
    return cycle;
}

Cycle
CheckUnit::scheduleTagOp(const CheckedAccess &op, TagOp tag_op,
                         Cycle could_commit)
{
    const Cycle cycle = tagOps.pass({tag_op, op.executed, could_commit,
                                     lineOf(op.access.pointer.address())});
    trace(Topic::MteTagOps, "[sn:%lu] %s waits %lu cycles", op.seqNum,
          nameOf(tag_op), cycle - could_commit);
    return cycle;
}

Cycle
CheckUnit::scheduleStore(const CheckedAccess &store, Cycle could_commit)
{
    // An instruction takes one turn at the rate, however many micro-ops it
    // has.
    const Cycle paced =
        store.access.continuation
            ? could_commit
            : std::max(could_commit, rates.store(store.executed));
    if (!store.onCheckPath)
        storeCheck.passUnchecked();
    if (!store.awaitsCheck)
        return paced;

    bool needed = true;
    for (const auto &rule : rules)
        needed &= rule->needsCheck(store);
    if (!needed)
        return paced;
    const Cycle checked =
        storeCheck.check({store.tagsArrived, could_commit,
                          store.access.vectorData, store.tagsMissed});
    trace(Topic::MteStoreCheck, "[sn:%lu] Store waits %lu cycles",
          store.seqNum, checked - could_commit);
    return std::max(paced, checked);
}

} // namespace mtesim::model
