#pragma once

#include <memory>

#include "model/tagstore/dram.hh"
#include "model/tagstore/line_request.hh"
#include "model/util/registry.hh"
#include "model/util/settings.hh"

namespace mtesim::model
{

struct TagStoreContext
{
    const Settings &settings;
    Dram &dram;
    Counters &counters;
    Addr memoryBytes;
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

    /** The parts of a line that a fill brings, given the parts wanted. */
    virtual Parts supplies(Parts /* wanted */) const { return DataAndTags; }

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

/** The tag store that the machine asks for, with any tag prefetchers. */
std::unique_ptr<TagStore> makeTagStore(const TagStoreContext &context);

} // namespace mtesim::model
