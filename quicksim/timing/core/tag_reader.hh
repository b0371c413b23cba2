#pragma once

#include "quicksim/timing/core/data_port.hh"

namespace mtesim::quick
{

/** Makes the L1 reads that bring checked stores their tags. */
class TagReader
{
  public:
    explicit TagReader(DataPort &port) : port(port) {}

    /** A store's address has been translated. */
    void start(Transfer &store)
    {
        port.checks.storeAddressKnown(store, [&](const model::TagRead &read) {
            queue.push({&store, read});
        });
    }

    /** Call this after the cycle's loads, which have priority for ports. */
    void tick()
    {
        if (!queue.empty())
            sendQueued();
    }

  private:
    struct Read
    {
        Transfer *store;
        model::TagRead tags;
    };

    void sendQueued();
    bool sendToL1(Transfer &store, Addr paddr);

    DataPort &port;
    Fifo<Read> queue;
};

} // namespace mtesim::quick
