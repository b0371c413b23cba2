#include "core/cache_warmer.hh"

#include <algorithm>
#include <array>
#include <memory>

#include "core/atomic_cpu.hh"
#include "isa/archive.hh"
#include "isa/request_flags.hh"
#include "mem/page_table.hh"
#include "model/tlb.hh"
#include "sim/process.hh"
#include "sim/system.hh"

namespace gem5::mte
{

using model::LineBytes;

namespace
{

AccessLog::Kind
kindOf(const Packet &pkt)
{
    const Request &req = *pkt.req;
    const model::FillPurpose purpose = fillPurpose(req);
    if (req.isInstFetch())
        return AccessLog::Fetch;
    if (req.isCacheInvalidate())
        return AccessLog::Flush;
    if (req.isCacheClean())
        return req.isToPOC() ? AccessLog::Clean
                             : AccessLog::CleanToUnification;
    if (purpose == model::FillPurpose::ReplaceTags)
        return AccessLog::ReplaceTags;
    if (purpose == model::FillPurpose::Tags)
        return pkt.isWrite() ? AccessLog::WriteTags : AccessLog::ReadTags;
    if (!pkt.isWrite())
        return AccessLog::Read;
    const bool whole = pkt.getSize() == LineBytes;
    if (req.getArchFlags() & WritesTags)
        return whole ? AccessLog::WriteLineAndTags : AccessLog::WriteBoth;
    return whole ? AccessLog::WriteLine : AccessLog::Write;
}

/** An access that does to the caches what any of its kind would. */
struct Likeness
{
    MemCmd::Command command;
    Request::FlagsType flags = 0;
    unsigned size = 1;
};

constexpr std::array<Likeness, AccessLog::Flush + 1> Likenesses{{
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
    : SimObject(params), recording(params.recording), mte(*params.mte),
      reachLines(params.reach / LineBytes),
      memory(params.system->getPhysMem().getBackingStore().at(0).pmem)
{}

void
CacheWarmer::attach(AtomicCPU &cpu)
{
    cpus.resize(std::max<std::size_t>(cpus.size(), cpu.cpuId() + 1));
    cpus[cpu.cpuId()] = &cpu;
}

bool
CacheWarmer::record(int cpu, Packet &pkt)
{
    log.add(
        {pkt.getAddr() / LineBytes, static_cast<unsigned>(cpu), kindOf(pkt)});
    if (pkt.cmd != MemCmd::ReadReq)
        return false;
    pkt.setData(memory + pkt.getAddr());
    return true;
}

void
CacheWarmer::serialize(CheckpointOut &cp) const
{
    log.thin();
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
CacheWarmer::startup()
{
    // gem5's LRU goes by the clock, so each access needs a tick of its own.
    // They lie in the past, in which each took many.
    const Tick now = curTick();
    const std::size_t count = log.entries.size();
    const Pages pages = mappedPages();
    for (std::size_t i = log.tailWith(reachLines); i < count; ++i) {
        eventQueue()->setCurTick(now - (count - i));
        warmTlb(log.entries[i], pages);
        replay(log.entries[i]);
    }
    eventQueue()->setCurTick(now);
    log = {};
}

CacheWarmer::Pages
CacheWarmer::mappedPages() const
{
    std::vector<std::pair<Addr, Addr>> mappings;
    cpus.at(0)->getContext(0)->getProcessPtr()->pTable->getMappings(&mappings);
    std::sort(mappings.begin(), mappings.end());
    Pages pages;
    for (const auto &[vpage, frame] : mappings)
        pages.emplace(frame, vpage);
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
    const Likeness &like = Likenesses.at(entry.kind);
    const Addr paddr = entry.line * LineBytes;
    AtomicCPU &cpu = *cpus.at(entry.cpu);
    const auto req = std::make_shared<Request>(paddr, like.size, like.flags,
                                               entry.kind == AccessLog::Fetch
                                                   ? cpu.instRequestorId()
                                                   : cpu.dataRequestorId());

    // A write puts back what is there.
    std::array<std::uint8_t, LineBytes> data;
    std::copy_n(memory + paddr, like.size, data.begin());
    Packet pkt(req, like.command);
    pkt.dataStatic(data.data());
    const bool writes = pkt.isWrite();
    cpu.send(pkt);
    if (!writes)
        return;

    model::Access access{model::AccessKind::Store};
    if (like.flags & WritesTags) {
        access.kind = model::AccessKind::TagStore;
        access.tagOp = like.flags & TagsOnlyAccess ? model::TagOp::Stg
                                                   : model::TagOp::Stzg;
    }
    access.pieces[0] = {paddr, like.size, mte.tags.hasFrame(paddr)};
    mte.lines.noteWrite(access);
}

} // namespace gem5::mte
