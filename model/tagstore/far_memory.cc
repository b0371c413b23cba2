#include "model/tagstore/far_memory.hh"

#include <utility>

#include "model/tagstore/join.hh"
#include "model/tagstore/tag_store_wrapper.hh"
#include "model/util/pace.hh"

namespace mtesim::model
{

namespace
{

/**
 * A memory expander behind a link, which moves a line at a time each way. If
 * `table` is null the link carries tags as metadata, and a write may leave
 * either part as it was. Otherwise the tags are kept in that store, in local
 * DRAM.
 */
class Expander final : public TagStore
{
  public:
    Expander(const TagStoreContext &context, TagStore *table)
        : TagStore(context), table(table), counters(context.counters),
          latencyNs(context.settings.number("far.latency_ns")),
          toHost(context.settings.number("far.gbps") / LineBytes),
          toDevice(toHost), tagsAreTimed(tagsTakeTime(context.settings))
    {}

    Parts supplies(Parts wanted) const override
    {
        return !table && (wanted.data || wanted.tags) ? DataAndTags : wanted;
    }

    bool ready() const override
    {
        return queuedWrites < MostWrites && (!table || table->ready());
    }

    void serve(const LineRequest &request, Done done) override
    {
        const bool tags = request.parts.tags && tagsAreTimed;
        const bool uses_link = request.parts.data || (tags && !table);
        if (tags && table) {
            if (uses_link)
                done = afterBoth(std::move(done));
            LineRequest for_tags = request;
            for_tags.parts = TagsOnly;
            table->serve(for_tags, done);
        } else if (!uses_link && done) {
            done();
        }
        if (uses_link)
            transfer(request, std::move(done));
    }

  private:
    static constexpr unsigned MostWrites = 256;

    void transfer(const LineRequest &request, Done done)
    {
        const bool writes = request.kind == LineRequest::Kind::Writeback;
        ++(writes ? counters.far_writes : counters.far_reads);
        const double now = dram.nowNs();
        const double wait =
            request.warming ? 0 : (writes ? toDevice : toHost).take(now) - now;
        if (!writes)
            return dram.after(wait + latencyNs, std::move(done));
        ++queuedWrites;
        dram.after(wait, [this] { --queuedWrites; });
    }

    TagStore *const table;
    Counters &counters;
    const double latencyNs;
    /** In nanoseconds. */
    Pace toHost, toDevice;
    const bool tagsAreTimed;
    unsigned queuedWrites = 0;
};

/** Interleaves pages between local DRAM and an expander. */
class Tiers final : public TagStoreWrapper
{
  public:
    Tiers(const TagStoreContext &context, std::unique_ptr<TagStore> local)
        : TagStoreWrapper(context, std::move(local)),
          share(context.settings.number("far.share")),
          table(tableFor(context)), far(context, table)
    {}

    Addr dataBytes(Addr memoryBytes) const override
    {
        return (table ? *table : *inner).dataBytes(memoryBytes);
    }

    double reservedShare(Addr memoryBytes) const override
    {
        return (1 - share) * inner->reservedShare(memoryBytes) +
               (table ? share * table->reservedShare(memoryBytes) : 0);
    }

    const TagStore &tierOf(Addr line) const override
    {
        if (isFar(line))
            return far;
        return *inner;
    }

    bool isPlainRead(Parts) const override { return false; }
    bool isPlainWrite(Parts) const override { return false; }
    bool ready() const override { return inner->ready() && far.ready(); }

    void noteStall() override
    {
        if (!inner->ready())
            inner->noteStall();
    }

    bool hasTagCache() const override
    {
        return (table ? *table : *inner).hasTagCache();
    }

    void serve(const LineRequest &request, Done done) override
    {
        (isFar(request.line) ? far : *inner).serve(request, std::move(done));
    }

  private:
    bool isFar(Addr line) const
    {
        return static_cast<double>(spread(line / PageBytes)) < share * 0x1p32;
    }

    /** A local store that has a reserved region takes the far tags too. */
    TagStore *tableFor(const TagStoreContext &context)
    {
        if (context.settings.flag("far.holds_tags") ||
            !context.settings.flag("tagstore.platform_mte"))
            return nullptr;
        if (inner->keepsTagsApart())
            return inner.get();
        ownTable = TagStores::make("sequestered", context);
        return ownTable.get();
    }

    const double share;
    std::unique_ptr<TagStore> ownTable;
    TagStore *const table;
    Expander far;
};

} // namespace

std::unique_ptr<TagStore>
withFarMemory(const TagStoreContext &context, std::unique_ptr<TagStore> local)
{
    if (context.settings.number("far.share") == 0)
        return local;
    return std::make_unique<Tiers>(context, std::move(local));
}

} // namespace mtesim::model
