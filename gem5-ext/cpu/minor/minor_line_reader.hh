#pragma once

#include <deque>

#include "cpu/l1_port.hh"
#include "cpu/minor/minor_operation.hh"
#include "model/checks/read_ports.hh"

namespace gem5::mte
{

/**
 * Gets what Minor's load/store queue knows nothing of: stores' tags and
 * translations, and the lines of forwarded loads.
 */
class MinorLineReader
{
  public:
    struct Resources
    {
        L1Port &l1;
        model::ReadPorts &ports;
        const model::CheckSlots &slots;
    };

    MinorLineReader(MinorStages &stages, model::Counters &counters,
                    const Resources &resources)
        : stages(stages), counters(counters), resources(resources)
    {}

    /** @name Have an operation wait for these before it commits
     * @{ */
    void readTags(MinorOperation &store, const model::Access &access);
    void translate(MinorOperation &store, const model::Access &access);
    void fetchLine(MinorOperation &load, const model::Access &access);
    /** @} */

    /** Call after the cycle's loads. @return Whether it had any to send. */
    bool send();

  private:
    struct Read
    {
        MinorOperation *op;
        RequestPtr request;
        model::Done done;
        bool waitedForPort = false, waitedForSlot = false;
    };

    RequestPtr requestFor(const MinorOperation &op, model::Pointer pointer,
                          Addr paddr) const;
    /** @return What to call when the thing awaited has come. */
    model::Done await(MinorOperation &op);
    bool trySend(Read &read);
    std::string name() const { return stages.cpu.name(); }

    MinorStages &stages;
    model::Counters &counters;
    const Resources resources;
    std::deque<Read> queue;
};

} // namespace gem5::mte
