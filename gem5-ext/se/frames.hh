#pragma once

#include <optional>
#include <vector>

#include "compat/se_process.hh"
#include "isa/archive.hh"
#include "isa/mte_system.hh"
#include "mem/port_proxy.hh"
#include "model/uarch/frame_order.hh"
#include "model/uarch/memory_share.hh"
#include "sim/se_workload.hh"

namespace gem5::mte
{

/** The physical pages that are not reserved for tags or page tables. */
class Frames
{
  public:
    /** In a rate run, a process has only its `share` of them. */
    Frames(SEWorkload &pool, const PortProxy &memory, MteSystem &mte, Addr end,
           std::optional<model::MemoryShare> share)
        : memory(memory), pool(pool), mte(mte), end(end),
          reuseFirst(mte.refinements.frameReuse), order(mte.settings),
          share(std::move(share))
    {}

    /** Once the program is loaded, take the frames to scatter from gem5. */
    void boot();

    /** A zeroed frame with no tags, unless memory has run out. */
    std::optional<Addr> allocate()
    {
        if (freed.empty() || !reuseFirst) {
            if (const auto frame = fresh())
                return frame;
        }
        if (freed.empty())
            return std::nullopt;
        const Addr frame = freed.back();
        freed.pop_back();
        memory.memsetBlob(frame, 0, model::PageBytes);
        return frame;
    }

    void free(Addr frame)
    {
        mte.tags.removeFrame(frame);
        mte.lines.removeFrame(frame);
        freed.push_back(frame);
    }

    /** One frame is kept for the kernel's code page, which this releases. */
    void releaseReserve() { reserve = 0; }

    /** Every frame that has been handed out lies below this. */
    Addr used() const { return framesEnd(pool); }

    /** How many frames have ever been in use. */
    std::uint64_t peak() const
    {
        if (share)
            return scattered.next / model::PageBytes;
        return (used() - (scattered.end - scattered.next)) / model::PageBytes;
    }

    /** Includes the frames' data and tags. No cache may hold a dirty line. */
    void transfer(Archive &archive, System &system);

    const PortProxy &memory;

  private:
    /** A frame that has never been used. */
    std::optional<Addr> fresh();
    std::optional<Addr> freshWithin(const model::MemoryShare &own);
    /** The frame to hand out in place of `frame`, by the FrameOrder. */
    Addr scatter(Addr frame) const;

    SEWorkload &pool;
    MteSystem &mte;
    const Addr end;
    Addr reserve = model::PageBytes;
    /** As Linux does. gem5 never uses a frame twice. */
    const bool reuseFirst;
    std::vector<Addr> freed;

    const model::FrameOrder order;
    const std::optional<model::MemoryShare> share;
    /** The frames that are handed out in `order`, before any others. */
    struct
    {
        Addr start, next, end;
    } scattered{};
};

} // namespace gem5::mte
