#include "cpu/o3/o3_core.hh"

#include <algorithm>

#include "isa/mmu.hh"
#include "isa/stock_instruction.hh"

namespace gem5::mte
{

using model::Reporting;

/** In the middle of the hole between the user's addresses and the kernel's. */
constexpr Addr NoLoadsAddress = Addr{1} << 54;

O3Core::O3Core(const MteO3CPUParams &params, const Pipeline &pipeline)
    : Core(*params.mte, params), pipeline(pipeline), costs(mte.settings),
      pipeCycles(mte.settings.count("l1d.latency_cycles") - 1),
      slots(mte.settings), ports(mte.settings),
      inFlight(params.LQEntries, params.SQEntries),
      l1(L1Port::Setup(params), pipeline.cpu, pipeline.queuePort, slots),
      tagReader(pipeline.cpu, mte.counters, {l1, ports, slots}),
      loadGate(pipeline.cpu, mte, inFlight, slots),
      commitGate(pipeline.cpu, *this),
      earlyLoads(pipeline.cpu, pipeline.issueQueue, mte.settings),
      tickEvent([this] { tick(); }, params.name + ".mte", false,
                Event::CPU_Tick_Pri - 1)
{
    // O3 would issue such an access again, which costs more than a miss does.
    static_cast<MMU *>(params.mmu)->delayOnlyFetches();
    if (mte.settings.flag("core.refinements"))
        l1.delayReleases(mte.settings.count("core.store_barrier_cycles"));
}

Fault
O3Core::access(ExecContext &xc, PendingAccess &pending)
{
    const o3::DynInstPtr inst = static_cast<o3::DynInst *>(&xc);
    // These run only at the head of the reorder buffer.
    if (inst->isAtomic() || inst->isStoreConditional())
        return Core::access(xc, pending);

    if (inst->isLoad())
        loadGate.resume(*inst);
    if (const auto cause = place(xc.tcBase(), pending.access, pending.flags)) {
        // Let the queue meet a page fault itself, so that it takes the time
        // that it takes in gem5; but report it with the pointer's tag.
        if (cause->kind == Exception::PageFault)
            pending.perform();
        return mte.fault(*cause);
    }
    earlyLoads.executing(inst, pending.access);
    return inst->isLoad() ? load(inst, pending) : store(inst, pending);
}

Fault
O3Core::load(const o3::DynInstPtr &inst, PendingAccess &pending)
{
    const model::Access &access = pending.access;
    const Reporting handling = costs.handling(thread(), access);
    const bool tracked =
        access.onTaggedPage() || access.tagOp || commitGate.pacesLoads();
    if (drainingStore && drainingStore->isCompleted())
        drainingStore = nullptr;
    using Admission = LoadGate::Admission;
    Admission admission = Admission::Free;
    if (tracked || tickEvent.scheduled() || drainingStore) {
        tickNextCycle();
        admission = loadGate.admit(inst, {access, handling});
        if (admission == Admission::Held) {
            // Its walk goes on meanwhile.
            if (!l1.translates(access.pointer.address()))
                l1.awaitTranslation(access.pointer.address(), [] {});
            return NoFault;
        }
        ports.use(pipeline.cpu.curCycle());
    }
    if (tracked)
        trackLoad(*inst, access, handling);

    const std::uint64_t reads_before = l1.readsPassed();
    l1.sendingCheckedLoad(handling != Reporting::None);
    Fault fault = pending.perform();
    l1.sendingCheckedLoad(false);

    // O3 takes back the issue of a load that it has to try again.
    const bool forwarded = fault == NoFault && inst->isIssued() &&
                           l1.readsPassed() == reads_before;
    const Addr paddr = access.pieces[0].paddr;
    if (forwarded && admission == Admission::Free &&
        loadGate.rules().readsLine(handling) && !l1.holds(paddr))
        l1.fetchLine(lineRequest(*inst, access.pointer, paddr),
                     trackLoad(*inst, access, handling).await(pipeline.cpu));
    return fault;
}

Tracked &
O3Core::trackLoad(const o3::DynInst &inst, const model::Access &access,
                  Reporting handling)
{
    Tracked &tracked = inFlight.add(inst);
    tracked.access = access;
    tracked.handling = handling;
    tracked.executed = pipeline.cpu.curCycle();
    tickNextCycle();
    return tracked;
}

Fault
O3Core::store(const o3::DynInstPtr &inst, PendingAccess &pending)
{
    const model::Access &access = pending.access;
    if (!access.onTaggedPage() && !access.tagOp && !commitGate.pacesStores() &&
        loadGate.rules().enabled() && l1.translates(access.pointer.address()))
        return pending.perform();

    Tracked *early = inFlight.find(*inst);
    Tracked &tracked = early ? *early : trackStore(inst, access);
    tracked.executed = pipeline.cpu.curCycle();
    loadGate.storeExecuting(*inst);
    Fault fault = pending.perform();
    if (access.tagOp && !access.writesData()) {
        // The one effect of this on a store is that loads do not look to it
        // for data. Whether they may pass it is for the policy to say, so the
        // queue's own search for loads that did must not find the others.
        inst->strictlyOrdered(true);
        if (!loadGate.wasOvertaken(*inst, tracked))
            inst->effAddr = NoLoadsAddress;
    }
    return fault;
}

Tracked &
O3Core::trackStore(const o3::DynInstPtr &inst, const model::Access &access)
{
    Tracked &tracked = inFlight.add(*inst);
    tracked.access = access;
    tracked.handling = costs.handling(thread(), access);
    // An operation that needed the same registers issued in the last cycle.
    if (tracked.handling == Reporting::Sync)
        tracked.compared = pipeline.cpu.curCycle() - 1 + pipeCycles;
    if (commitGate.checksBeforeCommit(tracked.handling))
        tagReader.start(inst, tracked);
    // Delaying the queue's translation would hide the address from loads.
    else if (!l1.translates(access.pointer.address()))
        l1.awaitTranslation(access.pointer.address(),
                            tracked.await(pipeline.cpu));
    tickNextCycle();
    return tracked;
}

Tracked &
O3Core::trackedFor(ExecContext &xc)
{
    Tracked *tracked = inFlight.find(static_cast<o3::DynInst &>(xc));
    panic_if(!tracked, "A tag instruction was not tracked.");
    return *tracked;
}

model::Tag
O3Core::loadedTag(ExecContext &xc)
{
    Tracked &tracked = trackedFor(xc);
    return tracked.loadedTag = mte.tags.load(tracked.access);
}

std::uint64_t
O3Core::entropy(ExecContext &xc)
{
    Tracked &tracked = trackedFor(xc);
    tracked.executed = pipeline.cpu.curCycle();
    return model::randomNumber(thread().randomStream, tracked.randomIndex);
}

void
O3Core::dispatched(const o3::DynInstPtr &inst)
{
    if (inst->opClass() == IrgOp) {
        inFlight.addIrg(inst, thread().randomsUsed);
        tickNextCycle();
    } else if (inst->isStore() && mte.tags.frameCount() > 0 &&
               costs.handling(thread(), model::AccessKind::Store) ==
                   Reporting::Sync) {
        const auto *store =
            dynamic_cast<const StockInstruction *>(inst->staticInst.get());
        if (store && store->isCheckedPlainStore()) {
            storesWithoutAddress.push_back(inst);
            tickNextCycle();
        }
    }
}

void
O3Core::findStoreAddresses()
{
    auto &stores = storesWithoutAddress;
    stores.erase(std::remove_if(stores.begin(), stores.end(),
                                [this](const o3::DynInstPtr &inst) {
                                    return inst->isSquashed() ||
                                           inst->isExecuted() ||
                                           findAddress(inst);
                                }),
                 stores.end());
}

bool
O3Core::findAddress(const o3::DynInstPtr &inst)
{
    const auto &store =
        static_cast<const StockInstruction &>(*inst->staticInst);
    for (int i = 0; i < store.numSrcRegs(); ++i) {
        if (store.isAddressSource(i) &&
            !pipeline.scoreboard.getReg(inst->renamedSrcIdx(i)))
            return false;
    }
    auto predicted = store.predictAccess(*inst);
    if (predicted &&
        !place(inst->tcBase(), predicted->access, predicted->flags) &&
        predicted->access.onTaggedPage())
        trackStore(inst, predicted->access);
    return true;
}

void
O3Core::committed(const o3::DynInstPtr &inst)
{
    const Tracked *tracked = inFlight.find(*inst);
    if (inst->isStore() || inst->isAtomic())
        commitGate.storeCommitted(tracked);
    applyFence(inst);
    if (tracked) {
        if (tracked->access.tagOp == model::TagOp::Irg) {
            ++thread().randomsUsed;
            inFlight.retireIrg();
        } else {
            retire(*inst, tracked->access);
        }
        if (inst->isStore())
            drainingStore = inst;
    }
    if (!inst->isMicroop() || inst->isLastMicroop())
        mte.countInstruction();
    mte.profile.commit(pipeline.cpu.cpuId(), inst->pcState().instAddr(),
                       pipeline.cpu.curCycle());
    if (inFlight.anyFrom(inst->seqNum))
        guardHead();
}

void
O3Core::applyFence(const o3::DynInstPtr &inst)
{
    if (inst->isNop()) {
        fenced |=
            dynamic_cast<StoreFence *>(inst->staticInst.get()) != nullptr;
    } else if (fenced && inst->isStore() && !inst->isStoreConditional() &&
               inst->sqIt->size() > 0) {
        // Stores leave the queue in order, so all that follow wait too. An
        // atomic or an exclusive waits for an empty queue in any case.
        inst->sqIt->request()->mainReq()->setFlags(Request::RELEASE);
        fenced = false;
    }
}

void
O3Core::guardHead()
{
    const o3::DynInstPtr &head = pipeline.rob.readHeadInst(0);
    if (!head || head->isSquashed())
        return;
    if (const Tracked *tracked = inFlight.find(*head))
        commitGate.guard(*head, *tracked);
}

void
O3Core::tick()
{
    // A suspended thread is in a system call, which squashes all that follows.
    if (pipeline.cpu.numActiveThreads() == 0)
        return;

    findStoreAddresses();
    tagReader.send(pipeline.cpu.curCycle() - 1);
    loadGate.tick();
    guardHead();

    const o3::DynInstPtr &head = pipeline.rob.readHeadInst(0);
    if ((head && inFlight.anyFrom(head->seqNum)) ||
        !storesWithoutAddress.empty() || !loadGate.empty())
        tickNextCycle();
}

void
O3Core::tickNextCycle()
{
    if (!tickEvent.scheduled())
        pipeline.cpu.schedule(tickEvent, pipeline.cpu.nextCycle());
}

void
O3Core::switchOut()
{
    if (tickEvent.scheduled())
        pipeline.cpu.deschedule(tickEvent);
    inFlight.clear();
    tagReader.clear();
    loadGate.clear();
    earlyLoads.clear();
    storesWithoutAddress.clear();
    drainingStore = nullptr;
    fenced = false;
}

} // namespace gem5::mte
