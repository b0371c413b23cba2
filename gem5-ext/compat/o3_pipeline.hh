#pragma once

#include <cstddef>

#include "cpu/o3/cpu.hh"
#include "cpu/o3/dyn_inst.hh"
#include "params/BaseO3CPU.hh"

namespace gem5::mte
{

/**
 * The insides of gem5's O3 pipeline that MTE needs to watch or to steer.
 * Assumes one hardware thread, which Core checks.
 */
class O3Pipeline
{
  public:
    /**
     * Events of this priority see the pipeline between two cycles. Assumes
     * that O3 runs all its stages in one event, of priority CPU_Tick_Pri.
     */
    static constexpr auto BeforeTick = Event::CPU_Tick_Pri - 1;
    static_assert(Event::Default_Pri < BeforeTick,
                  "Memory's responses must come before a cycle's MTE work.");

    O3Pipeline(o3::CPU &cpu, const BaseO3CPUParams &params)
        : cpu(cpu), loadEntries(params.LQEntries),
          storeEntries(params.SQEntries), rob(cpu.*View::Rob),
          scoreboard(cpu.*View::Registers), iew(cpu.*View::Iew)
    {
        fatal_if(iew.ldstQueue.numFreeLoadEntries(0) > loadEntries ||
                     iew.ldstQueue.numFreeStoreEntries(0) > storeEntries,
                 "mtesim assumes that LQEntries and SQEntries bound the LSQ.");
    }

    /** The oldest instruction in the ROB, or null. */
    const o3::DynInstPtr &head() const { return rob.readHeadInst(0); }

    /** Assumes that the scoreboard marks a register once it can be read. */
    bool sourceReady(const o3::DynInst &inst, int source) const
    {
        return scoreboard.getReg(inst.renamedSrcIdx(source));
    }

    /** Assumes that reporting a violation trains store sets, and no more. */
    void trainDependence(const o3::DynInstPtr &store,
                         const o3::DynInstPtr &load) const
    {
        iew.instQueue.violation(store, load);
    }

    /**
     * An index that no other load, or no other store, in the LSQ has.
     * Assumes circular queues of the sizes that the constructor checks.
     */
    std::size_t entryOf(const o3::DynInst &inst) const
    {
        return inst.isLoad()
                   ? static_cast<std::size_t>(inst.lqIdx) % loadEntries
                   : static_cast<std::size_t>(inst.sqIdx) % storeEntries;
    }

    /**
     * Call `stops_at` for each older store that has yet to drain, youngest
     * first, until it returns true. Assumes that a load's `sqIt` is just past
     * the youngest older store, and that stores drain in program order.
     */
    template <typename Predicate>
    static void searchOlderStores(const o3::DynInst &load, Predicate stops_at)
    {
        auto &queue = *load.sqIt._cq;
        for (std::size_t end = load.sqIt._idx; end > queue.head(); --end) {
            const o3::DynInstPtr &store = queue[end - 1].instruction();
            panic_if(
                store->seqNum > load.seqNum,
                "mtesim assumes that O3's store queue is in program order.");
            if (store->isCompleted() || stops_at(store))
                return;
        }
    }

    /** Assumes that a store's `lqIt` is the first younger load. */
    template <typename Predicate>
    static bool anyYoungerLoad(const o3::DynInst &store, Predicate matches)
    {
        for (auto entry = store.lqIt; entry != store.lqIt._cq->end();
             ++entry) {
            if (matches(*entry->instruction()))
                return true;
        }
        return false;
    }

    /** Assumes that the LSQ sets `effAddr` as a load makes its access. */
    static bool hasRead(const o3::DynInst &load, Addr start, unsigned size)
    {
        return load.effAddrValid() && load.effAddr < start + size &&
               start < load.effAddr + load.effSize;
    }

    /**
     * Make a load that is executing wait, as it would for a TLB miss. Assumes
     * that IEW defers a load whose translation has started and not completed.
     * @return What to pass to restoreLoad().
     */
    static bool deferLoad(o3::DynInst &load)
    {
        const bool has_request = load.translationStarted();
        load.translationStarted(true);
        load.translationCompleted(false);
        return has_request;
    }

    /** Assumes that a deferred load issues again once marked as translated. */
    static void replayLoad(o3::DynInst &load)
    {
        load.translationCompleted(true);
    }

    /** Assumes that the LSQ takes these flags to mean that it has a request.
     */
    static void restoreLoad(o3::DynInst &load, bool has_request)
    {
        load.translationStarted(has_request);
        load.translationCompleted(has_request);
    }

    /** Assumes that the LSQ clears `Issued` on a load that it will replay. */
    static bool willReplay(const o3::DynInst &load)
    {
        return !load.isIssued();
    }

    /** Assumes that a strictly ordered store differs only in not forwarding.
     */
    static void forbidForwardingFrom(o3::DynInst &store)
    {
        store.strictlyOrdered(true);
    }

    /**
     * Keep the LSQ from finding an ordering violation against a store.
     * Assumes that the search compares `effAddr`, which nothing uses later.
     */
    static void hideFromViolationSearch(o3::DynInst &store)
    {
        // No load can have this address, which is neither user nor kernel.
        store.effAddr = Addr{1} << 54;
    }

    /**
     * Make a committed store wait for all older ones to be written. Assumes
     * that the LSQ reads the request's flags only when it sends the store.
     * @return False if the store writes nothing, and so has no request.
     */
    static bool makeRelease(o3::DynInst &store)
    {
        if (store.sqIt->size() == 0)
            return false;
        store.sqIt->request()->mainReq()->setFlags(Request::RELEASE);
        return true;
    }

    /**
     * Keep the head of the ROB from committing. Assumes that commit marks an
     * instruction ready a cycle before it retires it; O3Core warns otherwise.
     */
    static void holdCommit(o3::DynInst &head) { head.clearCanCommit(); }

    /** Assumes that an idle CPU sleeps until it is told of some activity. */
    void allowCommit(o3::DynInst &head) const
    {
        if (head.readyToCommit())
            return;
        head.setCanCommit();
        cpu.wakeCPU();
        cpu.activityThisCycle();
    }

    o3::CPU &cpu;
    const unsigned loadEntries, storeEntries;

  private:
    struct View : o3::CPU
    {
        static constexpr auto Rob = &View::rob;
        static constexpr auto Registers = &View::scoreboard;
        static constexpr auto Iew = &View::iew;
    };

    o3::ROB &rob;
    const o3::Scoreboard &scoreboard;
    o3::IEW &iew;
};

} // namespace gem5::mte
