#pragma once

#include <unordered_map>
#include <vector>

#include "core/access_log.hh"
#include "isa/mte_system.hh"
#include "mem/packet.hh"
#include "params/MteCacheWarmer.hh"
#include "sim/sim_object.hh"

namespace gem5::mte
{

class AtomicCPU;

/**
 * gem5 saves no cache contents, and they would suit only one machine. So the
 * system that makes a checkpoint has no caches, and logs its accesses here. A
 * system that restores it makes them again through its own caches, which also
 * brings the TLBs, the tag cache and the lines' states up to date.
 */
class CacheWarmer : public SimObject
{
  public:
    explicit CacheWarmer(const MteCacheWarmerParams &params);

    void attach(AtomicCPU &cpu);

    /** Log an access. @return Whether it was a read, and has been served. */
    bool record(int cpu, Packet &pkt);

    void serialize(CheckpointOut &cp) const override;
    void unserialize(CheckpointIn &cp) override;
    void startup() override;

    const bool recording;

  private:
    /** Each frame's virtual page. The log has only physical addresses. */
    using Pages = std::unordered_map<Addr, Addr>;

    Pages mappedPages() const;
    void warmTlb(AccessLog::Entry entry, const Pages &pages);
    void replay(AccessLog::Entry entry);

    MteSystem &mte;
    const std::size_t reachLines;
    const std::uint8_t *const memory;
    std::vector<AtomicCPU *> cpus;
    /** Saving it thins it. */
    mutable AccessLog log;
};

} // namespace gem5::mte
