#pragma once

#include <vector>

#include "cpu/o3/in_flight.hh"
#include "model/checks/check_unit.hh"

namespace gem5::mte
{

/**
 * Keeps the loads that CheckUnit holds, and replays them. To O3 a held load
 * looks like one that missed in the TLB.
 */
class LoadGate
{
  public:
    LoadGate(o3::CPU &cpu, model::CheckUnit &checks, InFlight &in_flight)
        : cpu(cpu), checks(checks), inFlight(in_flight)
    {}

    /** Call this first whenever a load executes, in case it was held. */
    void resume(o3::DynInst &load);

    /** Ask CheckUnit about a load, and defer the load if it is held. */
    model::LoadRoute admit(const o3::DynInstPtr &inst,
                           const model::CheckedAccess &load);

    /** Whether a younger load has executed that a store should have held. */
    bool wasOvertaken(const o3::DynInst &inst, const Tracked &store);

    /** Replay the loads that waited only for this store's data. */
    void storeExecuting(const o3::DynInst &store);

    /** Replay the loads whose store has drained, or that have a slot now. */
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
        /** Whether the LSQ has a request from the load's earlier attempt. */
        bool hasRequest;
        bool released = false;

        void release()
        {
            released = true;
            O3Pipeline::replayLoad(*load);
        }
    };

    o3::CPU &cpu;
    model::CheckUnit &checks;
    InFlight &inFlight;
    /** Oldest first. */
    std::vector<Held> held;
};

} // namespace gem5::mte
