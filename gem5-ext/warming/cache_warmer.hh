#pragma once

#include <unordered_map>
#include <vector>

#include "isa/mte_system.hh"
#include "mem/packet.hh"
#include "params/MteCacheWarmer.hh"
#include "sim/sim_object.hh"
#include "warming/access_log.hh"

namespace gem5::mte
{

class AtomicCPU;

/**
 * Lets the atomic cores go straight to memory, and logs their accesses. Before
 * a region the warmer replays the log through the caches, which also
 * brings the TLBs, the tag cache and the lines' states up to date. Replaying
 * is faster than warming throughout the fast-forward. And a checkpoint that
 * holds the log suits every machine, unlike the caches' contents.
 *
 * A system whose memory mode is atomic_noncaching starts out bypassed.
 */
class CacheWarmer : public SimObject
{
  public:
    PARAMS(MteCacheWarmer);

    explicit CacheWarmer(const MteCacheWarmerParams &params);

    /**
     * @name For the configuration script, while drained on the atomic cores
     * @{
     */
    void bypass();
    void warm();
    /** @} */

    void attach(AtomicCPU &cpu);
    bool shared() const { return cpus.size() > 1; }

    static AccessLog::Kind kindOf(Request::Flags flags, unsigned size,
                                  bool writes);

    /** Log an access within one line. @return The access's bytes. */
    std::uint8_t *record(unsigned cpu, Addr paddr, AccessLog::Kind kind)
    {
        if (mte.warming)
            log.add({paddr / model::LineBytes, cpu, kind});
        return memory + paddr;
    }

    /** Log a packet's access, and perform it on memory. */
    void serve(unsigned cpu, Packet &pkt);

    void serialize(CheckpointOut &cp) const override;
    void unserialize(CheckpointIn &cp) override;

  private:
    /** Each frame's virtual page. The log has only physical addresses. */
    using Pages = std::unordered_map<Addr, Addr>;

    /**
     * The newest accesses in full, so that the L1 and L2 end up warm too. Of
     * the older ones, only those whose lines the largest cache would keep.
     */
    std::vector<AccessLog::Entry> accessesToReplay() const;
    Pages mappedPages() const;
    void warmTlb(AccessLog::Entry entry, const Pages &pages);
    void replay(AccessLog::Entry entry);

    System &system;
    MteSystem &mte;
    std::uint8_t *const memory;
    std::vector<AtomicCPU *> cpus;
    /** Mutable because serialize() compacts the log first. */
    mutable AccessLog log;
};

} // namespace gem5::mte
