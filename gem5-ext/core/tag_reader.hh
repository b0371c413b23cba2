#pragma once

#include <deque>

#include "core/in_flight.hh"
#include "core/l1_port.hh"
#include "model/read_ports.hh"

namespace gem5::mte
{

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

    /** A store's address is known. Sets up `tracked` to await its check. */
    void start(const o3::DynInstPtr &store, Tracked &tracked);

    /** Send reads through the ports that loads left free in a past cycle. */
    void send(model::Cycle cycle);

    void clear() { queue.clear(); }

  private:
    struct Read
    {
        o3::DynInstPtr store;
        Tracked *tracked;
        Addr vaddr, paddr;
        bool waitedForPort = false, waitedForSlot = false;
    };

    bool trySend(Read &read, model::Cycle cycle);
    std::string name() const { return cpu.name(); }

    o3::CPU &cpu;
    model::Counters &counters;
    const Resources resources;
    std::deque<Read> queue;
};

} // namespace gem5::mte
