#include "warming/cache_warmer.hh"

#include <algorithm>
#include <array>
#include <memory>
#include <set>

#include "compat/backing_store.hh"
#include "compat/cache_lines.hh"
#include "compat/event_clock.hh"
#include "compat/request_flags.hh"
#include "cpu/atomic/atomic_cpu.hh"
#include "isa/archive.hh"
#include "mem/page_table.hh"
#include "model/uarch/tlb.hh"
#include "sim/full_system.hh"
#include "sim/process.hh"
#include "sim/system.hh"
#include "warming/surviving_accesses.hh"

namespace gem5::mte
{

using model::LineBytes;

namespace
{

/** The request that replays one kind of logged access. */
struct ReplayRequest
{
    MemCmd::Command command;
    Request::FlagsType flags = 0;
    unsigned size = 1;
};

constexpr std::array<ReplayRequest, AccessLog::Flush + 1> ReplayRequests{{
    {MemCmd::ReadReq, Request::INST_FETCH},
    {MemCmd::ReadReq},
    {MemCmd::ReadReq, TagsOnlyAccess},
    {MemCmd::WriteReq},
    {MemCmd::WriteReq, 0, LineBytes},
    {MemCmd::WriteReq, WritesTags | TagsOnlyAccess},
    {MemCmd::WriteReq, WritesTags | TagsOnlyAccess | ReplacesTags},
    {MemCmd::WriteReq, WritesTags},
    {MemCmd::WriteReq, WritesTags, LineBytes},
    {MemCmd::CleanSharedReq, Request::CLEAN | Request::DST_POU, LineBytes},
    {MemCmd::CleanSharedReq, Request::CLEAN | Request::DST_POC, LineBytes},
    {MemCmd::CleanInvalidReq,
     Request::CLEAN | Request::INVALIDATE | Request::DST_POC, LineBytes},
}};

} // namespace

CacheWarmer::CacheWarmer(const MteCacheWarmerParams &params)
    : SimObject(params), system(*params.system), mte(*params.mte),
      memory(physicalBytes(system))
{
    mte.cachesBypassed = system.bypassCaches();
}

void
CacheWarmer::attach(AtomicCPU &cpu)
{
    cpus.resize(std::max<std::size_t>(cpus.size(), cpu.cpuId() + 1));
    cpus[cpu.cpuId()] = &cpu;
}

AccessLog::Kind
CacheWarmer::kindOf(Request::Flags flags, unsigned size, bool writes)
{
    if (flags.isSet(Request::INST_FETCH))
        return AccessLog::Fetch;
    if (flags.isSet(Request::INVALIDATE))
        return AccessLog::Flush;
    if (flags.isSet(Request::CLEAN))
        return flags.isSet(Request::DST_POC) ? AccessLog::Clean
                                             : AccessLog::CleanToUnification;
    if (flags.isSet(ReplacesTags))
        return AccessLog::ReplaceTags;
    if (flags.isSet(TagsOnlyAccess))
        return writes ? AccessLog::WriteTags : AccessLog::ReadTags;
    if (!writes)
        return AccessLog::Read;
    const bool whole = size == LineBytes;
    if (flags.isSet(WritesTags))
        return whole ? AccessLog::WriteLineAndTags : AccessLog::WriteBoth;
    return whole ? AccessLog::WriteLine : AccessLog::Write;
}

void
CacheWarmer::serve(unsigned cpu, Packet &pkt)
{
    const bool writes = pkt.isWrite();
    std::uint8_t *const bytes =
        record(cpu, pkt.getAddr(),
               kindOf(pkt.req->getFlags(), pkt.getSize(), writes));
    for (unsigned other = 0; writes && other < cpus.size(); ++other) {
        if (other != cpu)
            cpus[other]->snoop(pkt);
    }
    // The cores' own monitors decide exclusives, so memory's monitor is
    // unused.
    if (pkt.cmd == MemCmd::SwapReq) {
        system.getPhysMem().access(&pkt);
    } else if (pkt.isRead()) {
        pkt.setData(bytes);
    } else if (writes) {
        pkt.writeData(bytes);
        if (pkt.isLLSC())
            pkt.req->setExtraData(1);
    }
}

void
CacheWarmer::serialize(CheckpointOut &cp) const
{
    log.compact();
    Archive archive(cp);
    archive(log.entries);
}

void
CacheWarmer::unserialize(CheckpointIn &cp)
{
    Archive archive(cp);
    archive(log.entries);
}

void
CacheWarmer::bypass()
{
    // The lines stay where they are, dirty or not, for the next region.
    for (BaseCache *cache : params().caches) {
        CacheLines(*cache).forEach([this](Addr paddr, const CacheBlk &line) {
            if (line.isSet(CacheBlk::DirtyBit))
                std::copy_n(line.data, LineBytes, memory + paddr);
        });
    }
    system.setMemoryMode(enums::atomic_noncaching);
    mte.cachesBypassed = true;
}

void
CacheWarmer::warm()
{
    for (BaseCache *cache : params().caches) {
        CacheLines(*cache).forEach([this](Addr paddr, CacheBlk &line) {
            std::copy_n(memory + paddr, LineBytes, line.data);
        });
    }
    system.setMemoryMode(enums::atomic);
    mte.cachesBypassed = false;

    // gem5's LRU goes by the clock, so each access needs a tick of its own.
    // The ticks just before now will do: each real access took many more.
    BorrowedClock clock(*eventQueue());
    const std::vector<AccessLog::Entry> accesses = accessesToReplay();
    const Pages pages = mappedPages();
    for (std::size_t i = 0; i < accesses.size(); ++i) {
        clock.setTicksAgo(accesses.size() - i);
        warmTlb(accesses[i], pages);
        replay(accesses[i]);
    }
    log = {};
}

std::vector<AccessLog::Entry>
CacheWarmer::accessesToReplay() const
{
    if (log.entries.size() <= params().exact_accesses)
        return log.entries;
    const auto tail = log.entries.end() - params().exact_accesses;
    SurvivingAccesses older(params().sets, params().ways);
    for (auto entry = log.entries.begin(); entry != tail; ++entry)
        older.add(*entry);
    std::vector<AccessLog::Entry> accesses = std::move(older).inOrder();
    accesses.insert(accesses.end(), tail, log.entries.end());
    return accesses;
}

CacheWarmer::Pages
CacheWarmer::mappedPages() const
{
    if (FullSystem) // The MMUs have kept the TLBs warm.
        return {};
    std::set<const Process *> processes;
    Pages pages;
    for (AtomicCPU *cpu : cpus) {
        const Process *process = cpu->getContext(0)->getProcessPtr();
        if (!processes.insert(process).second)
            continue;
        std::vector<std::pair<Addr, Addr>> mappings;
        process->pTable->getMappings(&mappings);
        std::sort(mappings.begin(), mappings.end());
        for (const auto &[vpage, frame] : mappings)
            pages.emplace(frame, vpage);
    }
    return pages;
}

void
CacheWarmer::warmTlb(AccessLog::Entry entry, const Pages &pages)
{
    model::Tlb *const tlb = mte.addressing(entry.cpu).tlb;
    const auto page =
        pages.find(model::alignDown(entry.line * LineBytes, model::PageBytes));
    if (tlb && page != pages.end())
        tlb->warm(entry.kind == AccessLog::Fetch ? model::Tlb::Instruction
                                                 : model::Tlb::Data,
                  page->second);
}

void
CacheWarmer::replay(AccessLog::Entry entry)
{
    const ReplayRequest &request = ReplayRequests.at(entry.kind);
    const Addr paddr = entry.line * LineBytes;
    AtomicCPU &cpu = *cpus.at(entry.cpu);
    const auto req = std::make_shared<Request>(
        paddr, request.size, request.flags,
        entry.kind == AccessLog::Fetch ? cpu.instRequestorId()
                                       : cpu.dataRequestorId());

    // A replayed write stores the bytes that memory already has.
    std::array<std::uint8_t, LineBytes> data;
    std::copy_n(memory + paddr, request.size, data.begin());
    Packet pkt(req, request.command);
    pkt.dataStatic(data.data());
    const bool writes = pkt.isWrite();
    cpu.send(pkt);
    if (!writes)
        return;

    model::Access access{model::AccessKind::Store};
    if (request.flags & WritesTags) {
        access.kind = model::AccessKind::TagStore;
        access.tagOp = request.flags & TagsOnlyAccess ? model::TagOp::Stg
                                                      : model::TagOp::Stzg;
    }
    access.pieces[0] = {paddr, request.size,
                        mte.framesWithTags().hasFrame(paddr)};
    mte.lines.noteWrite(access);
}

} // namespace gem5::mte
