#pragma once

#include <cmath>
#include <cstdint>
#include <utility>

#include "model/arch/address.hh"
#include "model/uarch/system_cache.hh"
#include "model/util/counters.hh"
#include "model/util/time.hh"

namespace mtesim::model
{

/** One line moved to or from DRAM. */
struct DramAccess
{
    enum Region : std::uint8_t
    {
        Data,
        Tags,
    };

    enum Operation : std::uint8_t
    {
        Read,
        ReadToModify,
        Write,
    };

    Addr line;
    Region region;
    Operation operation;
    /** For tags: whether the system cache may hold them, as it does data. */
    bool sharesSystemCache = false;
};

/**
 * An engine's DRAM and clock, as a tag store sees them. While caches are being
 * warmed, nothing takes time, and `done` is called before the method returns.
 */
class Dram
{
  public:
    explicit Dram(Counters &counters, SystemCache cache = {})
        : systemCache(std::move(cache)), counters(counters)
    {}
    virtual ~Dram() = default;

    /** `done`, if given, is called when a read's line has arrived. */
    void access(const DramAccess &access, Done done = {})
    {
        const bool data = access.region == DramAccess::Data;
        const bool looks = data ? access.operation == DramAccess::Read
                                : access.sharesSystemCache &&
                                      access.operation != DramAccess::Write;
        if (!looks || !systemCache.read(access.line)) {
            count(access);
            issue(access, std::move(done));
            return;
        }
        ++(data ? counters.system_cache_hits : counters.system_cache_tag_hits);
        if (done)
            after(systemCache.latencyNs, std::move(done));
    }

    /** Count an access that the engine made itself. */
    void count(const DramAccess &access)
    {
        const bool tags = access.region == DramAccess::Tags;
        if (access.operation == DramAccess::Write)
            ++(tags ? counters.tag_dram_writes : counters.data_dram_writes);
        else
            ++(tags ? counters.tag_dram_reads : counters.data_dram_reads);
        if (access.operation == DramAccess::ReadToModify)
            ++counters.rmw_dram_reads;
    }

    virtual void after(double nanoseconds, Done done) = 0;
    virtual double nowNs() const { return 0; }

    /** False while an access to this line would find its channel's queue full.
     */
    virtual bool accepts(Addr /* line */) { return true; }

    /**
     * False while caches are being warmed, and while the engine waits for
     * memory to fall idle. Traffic that renews itself must then stop.
     */
    virtual bool isRunning() const { return true; }
    /** Whether a prefetcher is warming the caches, with the clock stopped. */
    virtual bool isWarming() const { return false; }

  protected:
    virtual void issue(const DramAccess &access, Done done) = 0;

    /** A read that was issued so many nanoseconds ago has its data. */
    void noteLatency(double nanoseconds)
    {
        counters.dram_read_ns += std::llround(nanoseconds);
    }

    SystemCache systemCache;

  private:
    Counters &counters;
};

} // namespace mtesim::model
