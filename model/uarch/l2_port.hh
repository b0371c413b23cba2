#pragma once

#include <cstdint>
#include <optional>

#include "model/util/time.hh"

namespace mtesim::model
{

/** An engine's L2 cache and clock, as a core's TLB and prefetcher see them. */
class L2Port
{
  public:
    /** Who reads: a page table walker, or else the prefetcher. */
    struct Reader
    {
        bool prefetcher = false;
        /** For a prefetch, the instruction whose miss triggered it. */
        Addr pc = 0;
    };

    static constexpr Reader Walker{false, 0};

    virtual ~L2Port() = default;

    /** Bring a line into the L2. `done` is called in a later event. */
    virtual void read(Addr paddr, Reader reader, Done done) = 0;

    /** Update the caches as a read would, but in no time. */
    virtual void warm(Addr paddr) = 0;

    virtual void after(Cycle cycles, Done done) = 0;

    /** Translate an address if its page has a frame, with no side effect. */
    virtual std::optional<Addr> peek(Addr vaddr) = 0;
};

} // namespace mtesim::model
