#pragma once

#include <deque>

#include "cpu/l1_port.hh"
#include "cpu/o3/in_flight.hh"
#include "model/checks/read_ports.hh"

namespace gem5::mte
{

/** A read of an access's line, which trains prefetchers as a load would. */
RequestPtr lineRequest(o3::DynInst &inst, model::Pointer pointer, Addr paddr);

/** Sends the L1 reads that bring stores their tags, as resources allow. */
class TagReader
{
  public:
    struct Resources
    {
        L1Port &l1;
        model::ReadPorts &ports;
        const model::CheckSlots &slots;
    };

    TagReader(o3::CPU &cpu, model::Counters &counters,
              const Resources &resources)
        : cpu(cpu), counters(counters), resources(resources)
    {}

    /**
     * Set up `tracked` to await its check. Its reads are translated in the
     * cycle `tracked.compared`.
     */
    void start(const o3::DynInstPtr &store, Tracked &tracked);

    /** Send reads through the ports that loads left free in a past cycle. */
    void send(model::Cycle cycle);

    void clear()
    {
        inPipeline.clear();
        queue.clear();
    }

  private:
    struct Read
    {
        o3::DynInstPtr store;
        model::Pointer pointer;
        Addr paddr;
        model::Cycle due;
        model::Done done;
        bool waitedForPort = false, waitedForSlot = false;
    };

    bool trySend(Read &read, model::Cycle cycle);
    std::string name() const { return cpu.name(); }

    o3::CPU &cpu;
    model::Counters &counters;
    const Resources resources;
    /** On their way to the TLB, and past it. */
    std::deque<Read> inPipeline, queue;
};

} // namespace gem5::mte
