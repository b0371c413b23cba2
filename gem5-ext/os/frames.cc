#include "os/frames.hh"

#include <algorithm>
#include <array>

#include "sim/system.hh"

namespace gem5::mte
{

using model::GranuleBytes;
using model::PageBytes;

namespace
{

void
transferTags(Archive &archive, model::TagMemory &memory, Addr frame)
{
    const auto granule = [frame](unsigned index) {
        model::Access access;
        access.pieces[0] = {frame + Addr{index} * GranuleBytes, GranuleBytes,
                            true};
        return access;
    };
    memory.addFrame(frame);
    std::array<model::Tag, PageBytes / GranuleBytes> tags{};
    for (unsigned i = 0; !archive.restoring && i < tags.size(); ++i)
        tags[i] = memory.load(granule(i));
    archive(tags);
    for (unsigned i = 0; archive.restoring && i < tags.size(); ++i) {
        model::Access access = granule(i);
        access.newTag = tags[i];
        memory.store(access);
    }
}

} // namespace

void
Frames::transfer(Archive &archive, System &system)
{
    fatal_if(used() > end, "The checkpoint uses memory that holds tags here.");
    archive(reserve, freed);
    std::uint8_t *const bytes =
        system.getPhysMem().getBackingStore().at(0).pmem;
    for (Addr frame = 0, top = used(); frame < top; frame += PageBytes) {
        std::uint8_t *const data = bytes + frame;
        bool has_data = !archive.restoring &&
                        std::any_of(data, data + PageBytes,
                                    [](std::uint8_t byte) { return byte; });
        bool has_tags = mte.tags.hasFrame(frame);
        archive(has_data, has_tags);
        if (has_data)
            archive.bytes(data, PageBytes);
        if (has_tags)
            transferTags(archive, mte.tags, frame);
    }
}

} // namespace gem5::mte
