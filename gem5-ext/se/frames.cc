#include "se/frames.hh"

#include <algorithm>
#include <array>
#include <utility>

#include "compat/backing_store.hh"
#include "compat/se_process.hh"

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
Frames::boot()
{
    const Addr start = used();
    scattered = {start, start, std::max(start, order.shuffledBytes())};
    if (scattered.end > start)
        takeFrames(pool, (scattered.end - start) / PageBytes);
}

Addr
Frames::scatter(Addr frame) const
{
    // FrameOrder is a permutation. Applying it again until the result is not
    // one of the loaded program's frames keeps it one to one.
    do {
        frame = order(frame);
    } while (frame < scattered.start);
    return frame;
}

std::optional<Addr>
Frames::fresh()
{
    if (scattered.next < scattered.end)
        return scatter(
            std::exchange(scattered.next, scattered.next + PageBytes));
    // gem5 stops the simulation rather than hand out its last page.
    if (used() + reserve + 2 * Addr{PageBytes} > end)
        return std::nullopt;
    return takeFrames(pool, 1);
}

void
Frames::transfer(Archive &archive, System &system)
{
    fatal_if(used() > end, "The checkpoint uses memory that holds tags here.");
    archive(reserve, freed, scattered);
    std::uint8_t *const bytes = physicalBytes(system);
    const auto transferFrame = [&](Addr frame) {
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
    };
    for (Addr frame = 0; frame < scattered.start; frame += PageBytes)
        transferFrame(frame);
    for (Addr at = scattered.start; at < scattered.next; at += PageBytes)
        transferFrame(scatter(at));
    for (Addr frame = scattered.end; frame < used(); frame += PageBytes)
        transferFrame(frame);
}

} // namespace gem5::mte
