#pragma once

#include <vector>

#include "cpu/o3/disambiguator.hh"
#include "cpu/o3/in_flight.hh"
#include "model/checks/check_unit.hh"

namespace gem5::mte
{

/**
 * Keeps the loads that CheckUnit or Disambiguator holds, and replays them. To
 * O3 a held load looks like one that missed in the TLB.
 */
class LoadGate
{
  public:
    LoadGate(o3::CPU &cpu, model::CheckUnit &checks, InFlight &in_flight,
             Disambiguator &disambiguator)
        : cpu(cpu), checks(checks), inFlight(in_flight),
          disambiguator(disambiguator)
    {}

    /** Call this first whenever a load executes, in case it was held. */
    void resume(o3::DynInst &load);

    /** Ask CheckUnit about a load, and defer the load if it is held. */
    model::LoadRoute admit(const o3::DynInstPtr &inst,
                           const model::CheckedAccess &load,
                           model::Cycle issued);

    /** Ask Disambiguator about a load. @return Whether it was deferred. */
    bool holdForStore(const o3::DynInstPtr &inst,
                      const model::CheckedAccess &load, model::Cycle issued);

    /** Whether a younger load has executed that a store should have held. */
    bool wasOvertaken(const o3::DynInst &inst, const Tracked &store);

    /** A store has its data and its translation, so loads may forward. */
    void storeReady(const o3::DynInst &store);

    /** Replay the loads whose wait is over. */
    void tick();

    bool empty() const { return held.empty(); }
    void clear() { held.clear(); }

  private:
    struct Held
    {
        o3::DynInstPtr load;
        /** Null if the load waits for a check slot. */
        o3::DynInstPtr store;
        model::LoadHold hold;
        /** The load waits only until the store's address is known. */
        bool forAddress = false;
        /** Whether the LSQ has a request from the load's earlier attempt. */
        bool hasRequest = false;
        bool released = false;

        void release()
        {
            released = true;
            O3Pipeline::replayLoad(*load);
        }
    };

    /** Whether one more load that waited for a store may issue this cycle. */
    bool takeForwardingSlot();
    void defer(Held waiter);
    bool storeIsReady(const Held &waiter) const;

    o3::CPU &cpu;
    model::CheckUnit &checks;
    InFlight &inFlight;
    Disambiguator &disambiguator;
    /** Oldest first. */
    std::vector<Held> held;
    model::Cycle lastForwarded = 0;
    unsigned forwarded = 0;
};

} // namespace gem5::mte
