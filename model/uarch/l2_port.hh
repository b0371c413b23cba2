#pragma once

#include <cstdint>
#include <optional>

#include "model/tagstore/dram.hh"

namespace mtesim::model
{

/** An engine's L2 cache and clock, as a core's TLB and prefetcher see them. */
class L2Port
{
  public:
    enum class Reader : std::uint8_t
    {
        Walker,
        Prefetcher,
    };

    virtual ~L2Port() = default;

    /** Bring a line into the L2. `done` is called later, never from here. */
    virtual void read(Addr paddr, Reader reader, Done done) = 0;

    /** Leave the caches as a read would, in no time. */
    virtual void warm(Addr paddr) = 0;

    virtual void after(Cycle cycles, Done done) = 0;

    /** Where an address is, if its page has a frame. It changes nothing. */
    virtual std::optional<Addr> peek(Addr vaddr) = 0;
};

} // namespace mtesim::model
