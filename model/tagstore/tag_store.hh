#pragma once

#include <memory>

#include "model/tagstore/dram.hh"
#include "model/tagstore/line_states.hh"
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
 * Where tags live in DRAM: turns the last-level cache's fills and write-backs
 * into DRAM accesses. It moves no values. Each design is a file in tagstores/;
 * this base is memory that keeps no tags.
 */
class TagStore
{
  public:
    explicit TagStore(const TagStoreContext &context) : dram(context.dram) {}
    virtual ~TagStore() = default;

    /** How much memory, from address 0, is left for data. */
    virtual Addr dataBytes(Addr memoryBytes) const { return memoryBytes; }

    /** The halves that a fill brings when these are wanted. */
    virtual Parts supplies(Parts) const { return DataAndTags; }

    /** The halves that a write-back brings, of those that the caches hold. */
    virtual Parts carries(Parts dirty, Parts /* held */) const
    {
        return dirty;
    }

    /**
     * Whether this is one DRAM access of the same line and nothing more, as
     * it is without MTE. The engine may then make and count it itself.
     */
    virtual bool isPlainRead(Parts) const { return true; }
    virtual bool isPlainWrite(Parts) const { return true; }

    /** False while the store wants no more requests. */
    virtual bool ready() const { return true; }
    /** The engine is holding a request back, as the store is not ready. */
    virtual void noteStall() {}

    virtual void read(Addr line, Parts, Done done)
    {
        dram.access({line, DramAccess::Data, DramAccess::Read},
                    std::move(done));
    }

    virtual void write(Addr line, Parts)
    {
        dram.access({line, DramAccess::Data, DramAccess::Write});
    }

  protected:
    Dram &dram;
};

using TagStores = Registry<TagStore, const TagStoreContext &>;

/** The store that the machine asks for. */
std::unique_ptr<TagStore> makeTagStore(const TagStoreContext &context);

} // namespace mtesim::model
