#include "model/uarch/l2_prefetcher.hh"

#include <cstdlib>
#include <utility>

namespace mtesim::model
{

namespace
{

constexpr std::int64_t Line = LineBytes, Page = PageBytes;
/** Up to this stride, every line is fetched. */
constexpr std::int64_t DenseStride = 2 * Line;
/** A stream of so many steps is taken for a walk over records. */
constexpr unsigned LeadingRun = 6;
/** How far ahead records are fetched: in bytes, and in lines of footprint. */
constexpr std::int64_t RecordReach = 3 * Page / 2, RecordLines = 48;
constexpr std::size_t QueueEntries = 128;

} // namespace

L2Prefetcher::L2Prefetcher(const Settings &settings, Counters &counters,
                           L2Port &l2, Tlb &tlb, AbsentData &absent)
    : counters(counters), l2(l2), tlb(tlb), absent(absent),
      degree(settings.count("l2.prefetch_degree")),
      needsSteadyTag(settings.flag("mte.timing") &&
                     settings.flag("l2.prefetch_needs_steady_tag")),
      idleMshrs(settings.count("l2.mshrs") - settings.count("l1d.mshrs"))
{}

void
L2Prefetcher::observe(Addr pc, Pointer pointer)
{
    if (degree == 0)
        return;
    const Stream &stream = streams.observe(pc, pointer);
    const std::int64_t length = std::abs(stream.stride);
    const bool leads = stream.run >= LeadingRun && length > DenseStride &&
                       length < RecordFootprint::LongestStride &&
                       records.follow(stream);
    records.observe(pointer.address());
    if (leads)
        fetchRecords(stream);
    else if (stream.confidence > 0 && length < Page)
        runAhead(pointer.address(), stream);
    for (SweepDetector &sweep : sweeps) {
        if (sweep.observe(pointer.address()))
            runAhead(pointer.address(),
                     {pc, pointer, sweep.direction * Line,
                      StreamTable::Certain, StreamTable::Certain});
    }
    sendQueued();
}

void
L2Prefetcher::learnFrom(const L2Prefetcher &other)
{
    streams = other.streams;
    records = other.records;
    sweeps = other.sweeps;
    recent = other.recent;
}

bool
L2Prefetcher::staysInPage(const Stream &stream) const
{
    return needsSteadyTag && stream.sameTag < 2;
}

void
L2Prefetcher::fetchRecords(const Stream &lead)
{
    const Addr start = records.origin();
    const Addr page = lead.last.address() / PageBytes;
    std::int64_t lines = 0;
    records.forEachPart([&](std::int64_t, std::int64_t) { ++lines; });
    const std::int64_t reach = std::min<std::int64_t>(
        {degree, lead.run, 1 + RecordReach / std::abs(lead.stride),
         RecordLines / std::max<std::int64_t>(lines, 1)});
    bool stopped = false;
    for (std::int64_t record = 0; record <= reach; ++record) {
        records.forEachPart([&](std::int64_t first, std::int64_t last) {
            for (const std::int64_t offset : {first, last}) {
                const Addr vaddr = start + record * lead.stride + offset;
                if (staysInPage(lead) && vaddr / PageBytes != page)
                    stopped = true;
                else
                    enqueue(vaddr, lead.pc);
            }
        });
    }
    counters.prefetches_stopped += stopped ? 1 : 0;
}

void
L2Prefetcher::runAhead(Addr vaddr, const Stream &stream)
{
    const bool dense = std::abs(stream.stride) <= DenseStride;
    const std::int64_t step = !dense              ? stream.stride
                              : stream.stride < 0 ? -Line
                                                  : Line;
    // A long stride overshoots far, so run ahead no more than it has lasted.
    const unsigned steps =
        dense ? degree * stream.confidence / StreamTable::Certain
              : std::min(degree, stream.run);
    const Addr page = vaddr / PageBytes;
    for (unsigned n = std::max(steps, 1U); n > 0; --n) {
        vaddr += step;
        if (staysInPage(stream) && vaddr / PageBytes != page) {
            ++counters.prefetches_stopped;
            return;
        }
        enqueue(vaddr, stream.pc);
    }
}

void
L2Prefetcher::enqueue(Addr vaddr, Addr pc)
{
    const Addr line = lineOf(vaddr);
    if (std::exchange(recent[line / LineBytes % recent.size()], line) == line)
        return;
    if (queue.size() == QueueEntries)
        queue.pop_front();
    queue.push_back({line, pc});
}

void
L2Prefetcher::sendQueued()
{
    while (idleMshrs > 0 && !queue.empty()) {
        const Prefetch next = queue.front();
        queue.pop_front();
        if (const auto paddr = l2.peek(next.vaddr))
            send(next, *paddr);
    }
}

void
L2Prefetcher::send(const Prefetch &prefetch, Addr paddr)
{
    --idleMshrs;
    tlb.prefetch(prefetch.vaddr, [this, paddr, pc = prefetch.pc] {
        l2.read(paddr, {true, pc}, [this, paddr] {
            // The caches may have had the line with its tags alone.
            absent.fetch(paddr, [this] {
                ++idleMshrs;
                sendQueued();
            });
        });
    });
}

} // namespace mtesim::model
