#include "se/frames.hh"

#include <algorithm>
#include <utility>

#include "compat/backing_store.hh"
#include "compat/se_process.hh"

namespace gem5::mte
{

using model::PageBytes;

void
Frames::boot()
{
    if (share)
        return;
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
Frames::freshWithin(const model::MemoryShare &own)
{
    while (scattered.next + reserve < own.bytes) {
        const Addr frame = own(
            order(std::exchange(scattered.next, scattered.next + PageBytes)));
        // gem5 has loaded every process's program into the lowest frames.
        if (frame >= used())
            return frame;
    }
    return std::nullopt;
}

std::optional<Addr>
Frames::fresh()
{
    if (share)
        return freshWithin(*share);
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
        archive.frame(bytes, mte.tags, frame);
    };
    for (Addr frame = 0; frame < scattered.start; frame += PageBytes)
        transferFrame(frame);
    for (Addr at = scattered.start; at < scattered.next; at += PageBytes)
        transferFrame(scatter(at));
    for (Addr frame = scattered.end; frame < used(); frame += PageBytes)
        transferFrame(frame);
}

} // namespace gem5::mte
