#pragma once

#include <vector>

#include "cpu/o3/in_flight.hh"
#include "model/checks/check_slots.hh"
#include "model/checks/forwarding.hh"

namespace gem5::mte
{

/**
 * Holds back loads that may not forward or have no check slot. To O3 such a
 * load looks like one that missed in the TLB: it issues again once released.
 */
class LoadGate
{
  public:
    LoadGate(o3::CPU &cpu, MteSystem &mte, InFlight &in_flight,
             const model::CheckSlots &slots)
        : cpu(cpu), counters(mte.counters), inFlight(in_flight), slots(slots),
          forwarding(mte.settings)
    {}

    /** Call before anything else when a load executes, for whichever time. */
    void resume(o3::DynInst &load);

    enum class Admission : std::uint8_t
    {
        Held,
        Free,
        /** It forwards from a store whose check is bringing the line. */
        BehindCheck,
    };

    Admission admit(const o3::DynInstPtr &load,
                    const model::Forwarding::Side &side);

    /** Whether a younger load has executed that should have waited for it. */
    bool wasOvertaken(const o3::DynInst &store, const Tracked &tracked);

    /** Release the loads that waited only for this store's data. */
    void storeExecuting(const o3::DynInst &store);

    /** Release the loads that need wait no longer. */
    void tick();

    const model::Forwarding &rules() const { return forwarding; }

    bool empty() const { return held.empty(); }
    void clear() { held.clear(); }

  private:
    struct Held
    {
        o3::DynInstPtr load;
        /** The store that it waits for. If null, the wait is for a slot. */
        o3::DynInstPtr store;
        Addr paddr;
        /** Whether the LSQ has a request for it, from an earlier attempt. */
        bool hasRequest;
        /** None for a store on a core that never forwards. */
        model::ForwardingBlock block;
        bool released = false;
    };

    /** What the older stores do to a load. */
    struct Meeting
    {
        /** One that it must wait for. */
        o3::DynInstPtr blocker;
        model::ForwardingBlock block = model::ForwardingBlock::None;
        /** Or one that has all its data. */
        const Tracked *supplier = nullptr;
    };

    Meeting meetStores(const o3::DynInst &load,
                       const model::Forwarding::Side &side);
    std::string name() const { return cpu.name(); }

    o3::CPU &cpu;
    model::Counters &counters;
    InFlight &inFlight;
    const model::CheckSlots &slots;
    const model::Forwarding forwarding;
    /** Oldest first. */
    std::vector<Held> held;
};

} // namespace gem5::mte
