#pragma once

#include <array>
#include <deque>

#include "model/tagstore/absent_data.hh"
#include "model/uarch/record_footprint.hh"
#include "model/uarch/stream_table.hh"
#include "model/uarch/sweep_detector.hh"
#include "model/uarch/tlb.hh"

namespace mtesim::model
{

/**
 * A stride prefetcher for the L2. It works on virtual addresses, so it can
 * cross pages, and it fills the TLB as it does.
 *
 * A lasting stride of several lines is treated as a walk over an array of
 * records, and the parts that each record uses are fetched for the next ones.
 * A sweep through nearly every line is detected from addresses alone, whatever
 * its instructions and pointer tags.
 */
class L2Prefetcher
{
  public:
    L2Prefetcher(const Settings &settings, Counters &counters, L2Port &l2,
                 Tlb &tlb, AbsentData &absent);

    /** An L1 miss, or the first use of a line that the L1 prefetched. */
    void observe(Addr pc, Pointer pointer);

    /** Drop the prefetches that have not been sent. */
    void cancel() { queue.clear(); }

    /** Take over all that another has learnt from the program's accesses. */
    void learnFrom(const L2Prefetcher &other);

  private:
    using Stream = StreamTable::Stream;

    struct Prefetch
    {
        Addr vaddr, pc;
    };

    bool staysInPage(const Stream &stream) const;
    void fetchRecords(const Stream &lead);
    void runAhead(Addr vaddr, const Stream &stream);
    void enqueue(Addr vaddr, Addr pc);
    void sendQueued();
    void send(const Prefetch &prefetch, Addr paddr);

    Counters &counters;
    L2Port &l2;
    Tlb &tlb;
    AbsentData &absent;
    const unsigned degree;
    const bool needsSteadyTag;
    /** The free L2 MSHRs, of those that L1 misses can never occupy. */
    unsigned idleMshrs;

    StreamTable streams;
    RecordFootprint records;
    std::array<SweepDetector, 2> sweeps{SweepDetector(1), SweepDetector(-1)};
    /** A direct-mapped filter of the lines that were prefetched lately. */
    std::array<Addr, 1024> recent{};
    std::deque<Prefetch> queue;
};

} // namespace mtesim::model
