#pragma once

#include <array>
#include <cstdint>

#include "model/util/catalogue.hh"

/** The built-in counters, as X(name, meaning). Results use these names. */
#define MTESIM_COUNTERS(X)                                                    \
    X(checked_loads, "Loads whose tag was checked")                           \
    X(checked_stores, "Stores and atomics whose tag was checked")             \
    X(tag_loads, "LDG instructions")                                          \
    X(tag_stores, "Instructions that store tags")                             \
    X(dropped_tag_stores, "Tag stores to a page with no tags")                \
    X(sync_tag_faults, "Mismatches that faulted precisely")                   \
    X(async_tag_faults, "Mismatches that were only recorded")                 \
    X(async_reports, "Signals and log entries for such mismatches")           \
    X(async_reports_with_pc, "Those that named the instruction")              \
    X(async_report_ns, "From a mismatch to its report, summed")               \
    X(store_checks, "Store checks made before commit")                        \
    X(store_tag_reads, "L1 reads for store checks, wrong paths included")     \
    X(store_check_stall_cycles, "Commit waited for a store's own check")      \
    X(serialised_checks, "Store checks that waited for an earlier one")       \
    X(serialisation_stall_cycles, "Commit waited for an earlier check")       \
    X(check_slot_waits, "Accesses that found no free check slot")             \
    X(check_slot_stall_cycles, "Cycles spent waiting for a slot, summed")     \
    X(forwards_lost, "Loads that had to let an older store drain")            \
    X(forwarding_stall_cycles, "Cycles lost to forwarding rules, summed")     \
    X(port_waits, "Store checks that found no free L1 read port")             \
    X(port_stall_cycles, "Cycles in which a tag read awaited a port")         \
    X(tag_op_stall_cycles, "Commit waited for a tag instruction's turn")      \
    X(prefetches_stopped, "Streams that changing tags kept within a page")    \
    X(kernel_cycles, "Idled in place of running the kernel")                  \
    X(tag_cache_hits, "Tag cache lookups that hit")                           \
    X(tag_cache_misses, "Tag cache lookups that went to DRAM")                \
    X(tag_cache_merges, "Tag cache lookups that joined a miss in flight")     \
    X(tag_miss_waits, "Requests that found all the tag store's MSHRs busy")   \
    X(tag_miss_stall_cycles, "Cycles in which a request awaited an MSHR")     \
    X(late_tag_fills, "Line fills whose tags came after their data")          \
    X(tag_leaves_skipped, "Tag accesses that a hierarchical root settled")    \
    X(tag_lines_prefetched, "Lines that the prefetching store asked for")     \
    X(system_cache_tag_hits, "Reads of tags that the system cache supplied")  \
    X(system_cache_hits, "Reads of data that the system cache supplied")      \
    X(data_dram_reads, "DRAM reads of data lines, for any purpose")           \
    X(data_dram_writes, "DRAM writes of data lines")                          \
    X(tag_dram_reads, "DRAM reads of the reserved tag region")                \
    X(tag_dram_writes, "DRAM writes of the reserved tag region")              \
    X(rmw_dram_reads, "DRAM reads that began a read-modify-write")            \
    X(dram_read_ns, "From each DRAM read's issue to its data, summed")        \
    X(dram_activates, "ACT commands, each of which opens a row")              \
    X(dram_read_bursts, "RD commands")                                        \
    X(dram_write_bursts, "WR commands")                                       \
    X(dram_active_ns, "Time with any row open, summed over ranks")            \
    X(coherent_reads, "Mesh transactions that L2 misses made")                \
    X(coherent_writes, "Mesh transactions that L2 writebacks made")           \
    X(coherent_tag_transactions, "Of both kinds, those just for tags")        \
    X(mesh_wait_ns, "L2 misses' queueing for the mesh, summed")               \
    X(far_reads, "Transfers from far memory")                                 \
    X(far_writes, "Transfers to far memory")                                  \
    X(dma_writes, "Lines that the device wrote")                              \
    X(l1i_misses, "Lines that the L1 instruction caches fetched")             \
    X(l1d_misses, "Lines that the L1 data caches fetched or prefetched")      \
    X(l2_misses, "Lines that the L2 caches fetched or prefetched")            \
    X(l3_misses, "Lines that the L3 fetched")

namespace mtesim::model
{

/**
 * A counter that a plug-in declares, as a constant at file scope. Its value
 * is in the run's Counters: `++counters[Skipped]`.
 */
class Counter
{
  public:
    Counter(const char *name, const char *meaning)
        : name(name), meaning(meaning)
    {
        addTo(catalogue());
    }

    Counter(const Counter &) = delete;
    Counter &operator=(const Counter &) = delete;

    void addTo(Catalogue &list) const
    {
        index = list.counters.size();
        list.counters.push_back(this);
    }

    const char *const name, *const meaning;
    /** Its place among the declared counters, which loading decides. */
    mutable std::size_t index = 0;
};

/** The value of every counter, summed over cores. */
struct Counters
{
#define MTESIM_DECLARE(name, meaning) std::uint64_t name = 0;
    MTESIM_COUNTERS(MTESIM_DECLARE)
#undef MTESIM_DECLARE

    static constexpr std::size_t MaxDeclared = 64;
    std::array<std::uint64_t, MaxDeclared> declared{};

    std::uint64_t &operator[](const Counter &counter)
    {
        return declared[counter.index];
    }

    Counters &operator+=(const Counters &other)
    {
#define MTESIM_ADD(name, meaning) name += other.name;
        MTESIM_COUNTERS(MTESIM_ADD)
#undef MTESIM_ADD
        for (std::size_t i = 0; i < catalogue().counters.size(); ++i)
            declared[i] += other.declared[i];
        return *this;
    }
};

/** Call `visit(name, meaning, value)` for built-in and declared counters. */
template <typename SomeCounters, typename Visit>
void
forEachCounter(SomeCounters &counters, Visit visit)
{
#define MTESIM_VISIT(name, meaning) visit(#name, meaning, counters.name);
    MTESIM_COUNTERS(MTESIM_VISIT)
#undef MTESIM_VISIT
    for (const Counter *counter : catalogue().counters)
        visit(counter->name, counter->meaning,
              counters.declared[counter->index]);
}

} // namespace mtesim::model
