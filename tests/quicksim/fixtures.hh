#pragma once

#include <string>
#include <vector>

#include "../model/fixtures.hh"
#include "quicksim/timing/context.hh"
#include "quicksim/timing/mem/level.hh"

namespace mtesim::quick
{

/** A machine of round numbers at 1 GHz, with free translation; then `changes`.
 */
inline Settings
machine(const std::vector<std::string> &changes = {})
{
    std::vector<std::string> all{
        "run.debug_flags=",
        "run.profile=false",
        "core.ghz=1",
        "core.rename_width=4",
        "core.issue_width=8",
        "core.front_end_cycles=3",
        "core.taken_branch_cycles=1",
        "core.store_barrier_cycles=0",
        "core.vector_load_cycles=0",
        "core.vector_store_cycles=0",
        "core.rob_entries=64",
        "core.issue_queue=64",
        "core.load_queue=32",
        "core.store_queue=32",
        "core.int_registers=256",
        "core.vector_registers=256",
        "core.int_pipes=4",
        "core.multiply_pipes=1",
        "core.vector_pipes=2",
        "core.load_pipes=2",
        "core.load_store_pipes=0",
        "core.store_pipes=1",
        "core.store_latency_cycles=2",
        "core.multiply_cycles=3",
        "core.divide_cycles=10",
        "core.vector_cycles=2",
        "core.vector_multiply_cycles=3",
        "core.vector_fused_cycles=4",
        "core.vector_divide_cycles=12",
        "core.in_order=false",
        "tag_ops.irg_latency_cycles=2",
        "tlb.timing=false",
        "tlb.instruction_entries=4",
        "tlb.data_entries=4",
        "tlb.l2_entries=16",
        "tlb.l2_ways=2",
        "tlb.l2_cycles=5",
        "tlb.walk_cycles=0",
        "tlb.walkers=1",
        "l1i.kib=4",
        "l1i.ways=2",
        "l1i.mshrs=4",
        "l1d.kib=4",
        "l1d.ways=2",
        "l1d.mshrs=16",
        "l1d.latency_cycles=4",
        "l1d.prefetch_degree=0",
        "l2.kib=16",
        "l2.ways=4",
        "l2.mshrs=64",
        "l2.latency_cycles=14",
        "l2.prefetch_degree=0",
        "l3.kib=4096",
        "l3.ways=16",
        "l3.mshrs=128",
        "l3.latency_ns=90",
        "l3.latency_cycles=0",
        "l3.snoop_ns=110",
        "dram.standard=lpddr5-6400",
        "dram.channels=2",
        "dram.size_mib=64",
        "dram.latency_ns=0",
    };
    all.insert(all.end(), changes.begin(), changes.end());
    return model::settings(all);
}

/** Memory that answers everything after a fixed time, and keeps a record. */
struct FixedMemory : Level
{
    FixedMemory(Clock &clock, Cycle latency) : clock(clock), latency(latency)
    {}

    void fetch(const Request &request, Done done) override
    {
        fetched.push_back(lineOf(request.paddr));
        clock.after(latency, std::move(done));
    }

    void warm(const Request &request) override
    {
        warmed.push_back(lineOf(request.paddr));
    }
    void writeBack(Addr line) override { written.push_back(line); }

    Clock &clock;
    const Cycle latency;
    std::vector<Addr> fetched, warmed, written;
};

/** Notes when each of several things was done. */
struct Stopwatch
{
    explicit Stopwatch(Clock &clock) : clock(clock) {}

    Done start()
    {
        times.push_back(Never);
        return [this, index = times.size() - 1, began = clock.now()] {
            times[index] = clock.now() - began;
        };
    }

    /** Let everything finish, and give the times since the last call. */
    std::vector<Cycle> finish()
    {
        clock.settle();
        return std::exchange(times, {});
    }

    Clock &clock;
    std::vector<Cycle> times;
};

using Cycles = std::vector<Cycle>;
using Addrs = std::vector<Addr>;

} // namespace mtesim::quick
