#pragma once

#include <array>
#include <deque>

#include "model/tagstore/absent_data.hh"
#include "model/uarch/stream_table.hh"
#include "model/uarch/sweep_detector.hh"
#include "model/uarch/tlb.hh"

namespace mtesim::model
{

/**
 * Fetches into the L2 ahead of strides of less than a page. It works on
 * virtual addresses, so it can cross pages, and fills the TLB as it does.
 *
 * A stride of several lines is taken to step over records, and whatever else
 * is used near it is fetched ahead by the same stride. A sweep through every
 * line is followed by its addresses alone, so its tags never matter.
 */
class L2Prefetcher
{
  public:
    L2Prefetcher(const Settings &settings, Counters &counters, L2Port &l2,
                 Tlb &tlb, AbsentData &absent);

    /** An L1 miss, or the first use of a line that the L1 prefetched. */
    void observe(Addr pc, Pointer pointer);

    /** Forget what has not been sent. */
    void cancel() { queue.clear(); }

  private:
    using Stream = StreamTable::Stream;

    bool inRecord(Addr vaddr) const;
    void runAhead(Addr vaddr, const Stream &stream);
    void sendQueued();
    void send(Addr vaddr, Addr paddr);

    Counters &counters;
    L2Port &l2;
    Tlb &tlb;
    AbsentData &absent;
    const unsigned degree;
    const bool needsSteadyTag;
    /** The L2's miss entries that the L1 cannot fill, less those in use. */
    unsigned idleEntries;

    StreamTable streams;
    Stream records;
    std::array<SweepDetector, 2> sweeps{SweepDetector(1), SweepDetector(-1)};
    /** Lines that were asked for lately, each in its one place. */
    std::array<Addr, 1024> recent{};
    std::deque<Addr> queue;
};

} // namespace mtesim::model
