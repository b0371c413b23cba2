#include "model/tagstore/miss_pool.hh"
#include "model/tagstore/tag_store.hh"

namespace mtesim::model
{
namespace
{

/**
 * Tags in the ECC bits of their own line. Any read brings data and tags, which
 * then travel together, so writing back a line that was filled is one write.
 * A line that was written without being read lacks one part, and the
 * controller must read the line to preserve that part. The controller cannot
 * tell which pages have tags, so untagged memory pays for such writes too.
 */
class EccTagStore : public TagStore
{
  public:
    explicit EccTagStore(const TagStoreContext &context)
        : TagStore(context), counters(context.counters), updates(context),
          alwaysRmw(context.settings.flag("tagstore.ecc_always_rmw"))
    {}

    Parts supplies(Parts wanted) const override
    {
        return wanted.data || wanted.tags ? DataAndTags : wanted;
    }

    Parts carries(Parts dirty, Parts held) const override
    {
        return alwaysRmw ? dirty : held;
    }

    bool isPlainRead(Parts parts) const override { return parts.data; }

    bool isPlainWrite(Parts parts) const override
    {
        return parts.data && parts.tags;
    }

    bool ready() const override { return !updates.full(); }

    void noteStall() override
    {
        if (updates.stall())
            ++counters.tag_miss_waits;
    }

    void read(Addr line, Parts parts, Done done) override
    {
        if (parts.data || parts.tags)
            TagStore::read(line, parts, std::move(done));
        else
            done();
    }

    void write(Addr line, Parts parts) override
    {
        if (isPlainWrite(parts))
            return TagStore::write(line, parts);
        updates.take();
        dram.access({line, DramAccess::Data, DramAccess::ReadToModify},
                    [this, line] {
                        updates.release();
                        TagStore::write(line, DataAndTags);
                    });
    }

  private:
    Counters &counters;
    /** Read-modify-writes that are waiting for their read. */
    MissPool updates;
    const bool alwaysRmw;
};

[[maybe_unused]] const bool added = TagStores::add<EccTagStore>("ecc");

} // namespace

} // namespace mtesim::model
