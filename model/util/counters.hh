#pragma once

#include <cstdint>

/** Every counter: X(name, meaning). Engines report them under these names. */
#define MTESIM_COUNTERS(X)                                                    \
    X(checked_loads, "Loads whose tag was checked")                           \
    X(checked_stores, "Stores and atomics whose tag was checked")             \
    X(tag_loads, "LDG instructions")                                          \
    X(tag_stores, "Instructions that store tags")                             \
    X(dropped_tag_stores, "Those that met a page with no tags")               \
    X(sync_tag_faults, "Mismatches that faulted precisely")                   \
    X(async_tag_faults, "Mismatches that were only recorded")                 \
    X(store_checks, "Store checks made before commit")                        \
    X(store_tag_reads, "L1 reads for those checks, wrong paths included")     \
    X(store_check_stall_cycles, "Commit waited for a store's own check")      \
    X(serialised_checks, "Store checks that waited for an earlier one")       \
    X(serialisation_stall_cycles, "Commit waited for that reason")            \
    X(check_slot_waits, "Accesses that found no free check slot")             \
    X(check_slot_stall_cycles, "Cycles that they waited, summed")             \
    X(forwards_lost, "Loads that had to let an older store drain")            \
    X(forwarding_stall_cycles, "Cycles that they waited, summed")             \
    X(port_waits, "Store checks that found no free L1 read port")             \
    X(port_stall_cycles, "Cycles in which one was waiting")                   \
    X(tag_op_stall_cycles, "Commit waited for a tag instruction's turn")      \
    X(prefetches_stopped, "Streams that changing tags kept within a page")    \
    X(kernel_cycles, "Idled in place of running the kernel")                  \
    X(tag_cache_hits, "Tag cache lookups that hit")                           \
    X(tag_cache_misses, "Tag cache lookups that went to DRAM")                \
    X(tag_cache_merges, "Tag cache lookups that joined a miss in flight")     \
    X(tag_miss_waits, "Requests that found all the tag store's MSHRs busy")   \
    X(tag_miss_stall_cycles, "Cycles in which one was waiting")               \
    X(late_tag_fills, "Line fills whose tags came after their data")          \
    X(data_dram_reads, "DRAM reads of data lines, for any purpose")           \
    X(data_dram_writes, "DRAM writes of data lines")                          \
    X(tag_dram_reads, "DRAM reads of the reserved tag region")                \
    X(tag_dram_writes, "DRAM writes of the reserved tag region")              \
    X(rmw_dram_reads, "Those DRAM reads that began a read-modify-write")

namespace mtesim::model
{

struct Counters
{
#define MTESIM_DECLARE(name, meaning) std::uint64_t name = 0;
    MTESIM_COUNTERS(MTESIM_DECLARE)
#undef MTESIM_DECLARE
};

} // namespace mtesim::model
