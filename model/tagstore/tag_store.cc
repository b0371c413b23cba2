#include "model/tagstore/tag_store.hh"

#include <utility>

namespace mtesim::model
{

namespace
{

/** Fills bring what a design's would, but only their data takes any time. */
class FreeTags : public TagStore
{
  public:
    FreeTags(const TagStoreContext &context, std::unique_ptr<TagStore> design)
        : TagStore(context), design(std::move(design))
    {}

    Parts supplies(Parts wanted) const override
    {
        return design->supplies(wanted);
    }

    bool isPlainRead(Parts parts) const override { return parts.data; }
    bool isPlainWrite(Parts parts) const override { return parts.data; }

    void read(Addr line, Parts parts, Done done) override
    {
        if (parts.data)
            TagStore::read(line, parts, std::move(done));
        else
            done();
    }

    void write(Addr line, Parts parts) override
    {
        if (parts.data)
            TagStore::write(line, parts);
    }

  private:
    const std::unique_ptr<TagStore> design;
};

} // namespace

std::unique_ptr<TagStore>
makeTagStore(const TagStoreContext &context)
{
    const Settings &settings = context.settings;
    if (!settings.flag("tagstore.platform_mte"))
        return std::make_unique<TagStore>(context);
    auto design = TagStores::make(settings.text("tagstore.kind"), context);
    if (settings.flag("mte.timing") && settings.flag("tagstore.timing"))
        return design;
    return std::make_unique<FreeTags>(context, std::move(design));
}

} // namespace mtesim::model
