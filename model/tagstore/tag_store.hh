#pragma once

#include <memory>

#include "model/arch/tag_memory.hh"
#include "model/tagstore/dram.hh"
#include "model/tagstore/line_request.hh"
#include "model/util/registry.hh"
#include "model/util/settings.hh"

namespace mtesim::model
{

/** Four bits for sixteen bytes, so a line of tags covers 2 KiB. */
constexpr Addr DataBytesPerTagByte = 32;

/** A 32-bit hash, under which any run of numbers is spread evenly. */
constexpr std::uint64_t
spread(std::uint64_t number)
{
    return number * 0x9e3779b97f4a7c15 >> 32;
}

/** False if memory keeps no tags, or if the run has made them free. */
bool tagsTakeTime(const Settings &settings);

struct TagStoreContext
{
    const Settings &settings;
    Dram &dram;
    Counters &counters;
    Addr memoryBytes;
    /** The tags' values, in program order. Null where an engine lacks them. */
    const TagMemory *values = nullptr;
};

/**
 * Where tags live in DRAM. A tag store turns the last-level cache's fills and
 * writebacks into DRAM accesses. It models their timing, and moves no values.
 * Each design is a file in designs/, or a plug-in. This base class is memory
 * that keeps no tags.
 */
class TagStore
{
  public:
    explicit TagStore(const TagStoreContext &context) : dram(context.dram) {}
    virtual ~TagStore() = default;

    /** How much memory, from address 0, is left for data. */
    virtual Addr dataBytes(Addr memoryBytes) const { return memoryBytes; }

    /** The fraction of all memory that is lost to tags. */
    virtual double reservedShare(Addr memoryBytes) const
    {
        return 1 - static_cast<double>(dataBytes(memoryBytes)) /
                       static_cast<double>(memoryBytes);
    }

    /** Where memory has tiers, the store to ask supplies() and carries(). */
    virtual const TagStore &tierOf(Addr /* line */) const { return *this; }

    /** The parts of a line that a fill brings, given the parts wanted. */
    virtual Parts supplies(Parts /* wanted */) const { return DataAndTags; }

    /** Whether tags lie apart from their data, so that a fill may lack them.
     */
    bool keepsTagsApart() const { return !supplies(DataOnly).tags; }

    /** The parts that a writeback carries, given the dirty and cached ones. */
    virtual Parts carries(Parts dirty, Parts /* held */) const
    {
        return dirty;
    }

    /**
     * Whether a request is one DRAM access of its own line, as it is without
     * MTE. gem5 sends such a request straight to DRAM, bypassing serve().
     */
    virtual bool isPlainRead(Parts) const { return true; }
    virtual bool isPlainWrite(Parts) const { return true; }

    /** False while the store can accept no more requests. */
    virtual bool ready() const { return true; }
    /** The engine is holding a request back because ready() was false. */
    virtual void noteStall() {}

    /**
     * Handle a request. `done` is for a fill, and is empty for a writeback.
     * A design that ignores the core, PC and kind overrides read() and
     * write().
     */
    virtual void serve(const LineRequest &request, Done done)
    {
        if (request.kind == LineRequest::Kind::Writeback)
            write(request.line, request.parts);
        else
            read(request.line, request.parts, std::move(done));
    }

    virtual void read(Addr line, Parts, Done done)
    {
        dram.access({line, DramAccess::Data, DramAccess::Read},
                    std::move(done));
    }

    virtual void write(Addr line, Parts)
    {
        dram.access({line, DramAccess::Data, DramAccess::Write});
    }

    /** Tag prefetchers are attached only to a store that has a tag cache. */
    virtual bool hasTagCache() const { return false; }

    /**
     * Start to bring the tags of a physical address into the tag cache.
     * @return False if they are cached or on their way, or no MSHR is free.
     */
    virtual bool prefetchTags(Addr /* paddr */) { return false; }

  protected:
    Dram &dram;
};

using TagStores = Registry<TagStore, const TagStoreContext &>;

/** The machine's tag store, with any tag prefetchers, device and far memory.
 */
std::unique_ptr<TagStore> makeTagStore(const TagStoreContext &context);

} // namespace mtesim::model
