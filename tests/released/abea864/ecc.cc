#include "model/tag_store.hh"

namespace mtesim::model
{
namespace
{

/**
 * Tags in the ECC bits of their own line. Any read brings both halves, and
 * writing one half means reading the line first to keep the other. The
 * controller cannot tell which lines have tags, so that is true of all.
 */
class EccTagStore : public TagStore
{
  public:
    explicit EccTagStore(const TagStoreContext &context)
        : TagStore(context),
          maxUpdates(context.settings.count("tagstore.max_misses"))
    {}

    Parts supplies(Parts wanted) const override
    {
        return wanted.data || wanted.tags ? DataAndTags : wanted;
    }

    bool isPlainRead(Parts parts) const override { return parts.data; }

    bool isPlainWrite(Parts parts) const override
    {
        return parts.data && parts.tags;
    }

    bool ready() const override { return updates < maxUpdates; }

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
        ++updates;
        dram.access({line, DramAccess::Data, DramAccess::ReadToModify},
                    [this, line] {
                        --updates;
                        TagStore::write(line, DataAndTags);
                    });
    }

  private:
    const unsigned maxUpdates;
    /** Read-modify-writes that are waiting for their read. */
    unsigned updates = 0;
};

[[maybe_unused]] const bool added = TagStores::add<EccTagStore>("ecc");

} // namespace

} // namespace mtesim::model
