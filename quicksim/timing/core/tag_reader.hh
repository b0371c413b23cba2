#pragma once

#include <deque>

#include "quicksim/timing/core/data_port.hh"

namespace mtesim::quick
{

/** Reads the lines of stores that must be checked before they commit. */
class TagReader
{
  public:
    explicit TagReader(DataPort &port) : port(port) {}

    /** The store's address has become known. */
    void start(Transfer &store);

    /** Call it after the cycle's loads, which have first call on the ports. */
    void tick()
    {
        while (!queue.empty() && trySend(queue.front()))
            queue.pop_front();
    }

  private:
    struct Read
    {
        Transfer *store;
        Addr paddr;
        Cycle slotWantedSince = Never;
        bool waitedForPort = false;
    };

    bool trySend(Read &read);
    void arrived(Transfer &store);

    DataPort &port;
    std::deque<Read> queue;
};

} // namespace mtesim::quick
