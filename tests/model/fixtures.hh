#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "model/arch/access.hh"
#include "model/util/settings.hh"

namespace mtesim::model
{

/** A plain machine with every mechanism off, and then `changes`. */
inline Settings
settings(const std::vector<std::string> &changes = {})
{
    std::vector<std::string> all{
        "core.ghz=2",
        "core.load_pipes=1",
        "core.load_store_pipes=1",
        "core.load_rate=0",
        "core.store_rate=0",
        "l2.prefetch_needs_steady_tag=false",
        "dram.channels=1",
        "dram.scatter_seed=0",
        "dram.slow_clock_ns=0",
        "dram.scatter_pages=false",
        "governor.votes=",
        "governor.lowest_mhz=400",
        "governor.highest_mhz=4000",
        "governor.instructions_per_miss=4000",
        "governor.counts_checks=false",
        "tag_ops.dc_new_line_rate=0",
        "l3.ways=4",
        "l3.near_ways=0",
        "l3.far_ns=0",
        "governor.busy_gbps=16",
        "governor.unclocked_ns=0",
        "mte.modes=sync,async,asymm",
        "mte.timing=true",
        "mte.checks_without_faults=false",
        "store_check.blocks_commit=true",
        "store_check.cycles=0",
        "store_check.vector_cycles=0",
        "store_check.restart_cycles=0",
        "store_check.miss_cycles=0",
        "store_check.rate=0",
        "load_check.rate=0",
        "store_check.in_flight=0",
        "store_check.uses_load_port=false",
        "check_slots.count=0",
        "forwarding.enabled=true",
        "forwarding.reads_line=none",
        "forwarding.match_tags=false",
        "forwarding.across_tag_stores=true",
        "forwarding.from_checked_stores=true",
        "forwarding.checked_store_cycles=0",
        "forwarding.checked_load_cycles=0",
        "forwarding.loads_per_cycle=0",
        "forwarding.alias_bits=0",
        "tagstore.kind=sequestered",
        "tagstore.platform_mte=true",
        "tagstore.timing=true",
        "tagstore.tag_only_fills=true",
        "tagstore.ecc_always_rmw=false",
        "tagstore.misses_per_channel=8",
        "tagstore.max_misses=0",
        "tagstore.cache_kib=0",
        "tagstore.cache_ways=2",
        "tagstore.replacement=lru",
        "tagstore.lookup_ns=0",
        "tagstore.prefetch_lines=2",
        "mesh.tags=as-stored",
        "mesh.homes=1",
        "mesh.transaction_ns=0",
        "proposal.async_pc=false",
        "proposal.async_interrupt=false",
        "proposal.mismatch_log=false",
        "proposal.synchronised_tags=false",
        "far.share=0",
        "far.latency_ns=200",
        "far.gbps=32",
        "far.holds_tags=true",
        "dma.gbps=0",
        "dma.preserves_tags=true",
    };
    for (unsigned op = 0; op <= static_cast<unsigned>(TagOp::DcGzva); ++op)
        all.push_back(std::string("tag_ops.") + nameOf(TagOp(op)) + "_rate=0");
    all.insert(all.end(), changes.begin(), changes.end());
    return Settings(all);
}

constexpr Pointer
tagged(Addr address, unsigned tag)
{
    return Pointer(address).withTag(makeTag(tag));
}

/** A checked access to tagged pages that are mapped one to one. */
inline Access
accessTo(AccessKind kind, Pointer pointer, unsigned size)
{
    Access access{kind, pointer, size, true};
    const Addr start = pointer.address();
    const unsigned first = std::min<Addr>(size, LineBytes - start % LineBytes);
    access.pieces[0] = {start, first, true};
    if (first < size)
        access.pieces[1] = {start + first, size - first, true};
    return access;
}

inline Access
load(Pointer pointer, unsigned size = 8)
{
    return accessTo(AccessKind::Load, pointer, size);
}

inline Access
store(Pointer pointer, unsigned size = 8)
{
    return accessTo(AccessKind::Store, pointer, size);
}

inline Access
tagAccess(TagOp op, Pointer pointer)
{
    Access access =
        op == TagOp::Ldg
            ? accessTo(AccessKind::TagLoad, pointer, 1)
            : accessTo(AccessKind::TagStore, pointer, shapeOf(op).bytes);
    access.checkedForm = false;
    access.tagOp = op;
    access.newTag = pointer.tag();
    return access;
}

} // namespace mtesim::model
