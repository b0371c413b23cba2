#include "se/address_space.hh"

#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>
#include <vector>

namespace gem5::mte
{

using model::PageBytes;

namespace
{

/** Page table flags, above gem5's own. */
enum PageFlag : std::uint16_t
{
    NoRead = 0x100,
    NoWrite = 0x200,
    NoExecute = 0x400,
    Tagged = 0x800,
};

std::uint64_t
flagsOf(const Mapping &mapping)
{
    // arm64 has no write-only pages.
    return (mapping.protection == PROT_NONE ? NoRead : 0) |
           (mapping.protection & PROT_WRITE ? 0 : NoWrite) |
           (mapping.protection & PROT_EXEC ? 0 : NoExecute) |
           (mapping.tagged ? Tagged : 0);
}

Page
pageOf(Addr frame, std::uint64_t flags)
{
    return {frame, !(flags & NoRead), !(flags & NoWrite), !(flags & NoExecute),
            (flags & Tagged) != 0};
}

} // namespace

bool
Mapping::operator==(const Mapping &other) const
{
    const auto fields = [](const Mapping &m) {
        return std::make_tuple(m.protection, m.tagged, m.shared, m.file.get(),
                               m.file ? m.toOffset : 0);
    };
    return fields(*this) == fields(other);
}

std::optional<Page>
AddressSpace::page(EmulationPageTable &table, Addr vaddr)
{
    const auto *entry = table.lookup(vaddr);
    if (!entry)
        return std::nullopt;
    return pageOf(entry->paddr, entry->flags);
}

AddressSpace::Outcome
AddressSpace::touch(Addr vaddr, Intent intent)
{
    const Mapping *mapping = find(vaddr);
    if (!mapping)
        return Outcome::NotMapped;
    if (!pageOf(0, flagsOf(*mapping)).permits(intent))
        return Outcome::Denied;

    const Addr vpage = model::alignDown(vaddr, PageBytes);
    while (stack.contains(vpage)) {
        stack.end -= PageBytes;
        const Mapping *between = find(stack.end);
        if (between && !fill(stack.end, *between))
            return Outcome::OutOfMemory;
    }
    return fill(vpage, *mapping) ? Outcome::Resolved : Outcome::OutOfMemory;
}

bool
AddressSpace::fill(Addr vpage, const Mapping &mapping)
{
    if (table.lookup(vpage))
        return true;
    const Addr offset = vpage + mapping.toOffset;
    const auto frame =
        mapping.shared ? mapping.file->sharedFrame(offset) : frames.allocate();
    if (!frame)
        return false;
    if (mapping.file && !mapping.shared)
        mapping.file->copyPage(offset, *frame);
    enter(vpage, *frame, mapping);
    return true;
}

void
AddressSpace::enter(Addr vpage, Addr frame, const Mapping &mapping)
{
    table.map(vpage, frame, PageBytes,
              flagsOf(mapping) | EmulationPageTable::Clobber);
    resident.insert(vpage);
    if (mapping.tagged && !tags.hasFrame(frame)) {
        tags.addFrame(frame);
        ++_pagesTagged;
    }
    if (mapping.shared && (mapping.protection & PROT_WRITE))
        mapping.file->mayBeDirty = true;
}

AddressSpace::Areas::const_iterator
AddressSpace::areaAt(Addr vaddr) const
{
    const auto above = areas.upper_bound(vaddr);
    if (above == areas.begin() || std::prev(above)->second.end <= vaddr)
        return areas.end();
    return std::prev(above);
}

const Mapping *
AddressSpace::find(Addr vaddr) const
{
    const auto area = areaAt(vaddr);
    return area == areas.end() ? nullptr : &area->second.mapping;
}

bool
AddressSpace::isFree(Range range) const
{
    const auto above = areas.lower_bound(range.end);
    return above == areas.begin() ||
           std::prev(above)->second.end <= range.start;
}

bool
AddressSpace::isUniform(Range range) const
{
    if (mappedUpTo(range) != range.end)
        return false;
    const auto first = areaAt(range.start);
    return std::all_of(first, areas.lower_bound(range.end), [&](auto &area) {
        return area.second.mapping == first->second.mapping;
    });
}

Addr
AddressSpace::mappedUpTo(Range range) const
{
    Addr reached = range.start;
    for (auto area = areaAt(reached);
         area != areas.end() && area->first <= reached && reached < range.end;
         ++area)
        reached = area->second.end;
    return std::min(reached, range.end);
}

std::optional<Addr>
AddressSpace::findFree(Addr size, Addr ceiling) const
{
    constexpr Addr Lowest = 16 * PageBytes;
    ceiling = used.highestRoom(size, ceiling);
    if (ceiling < Lowest || ceiling - Lowest < size)
        return std::nullopt;
    return ceiling - size;
}

void
AddressSpace::split(Range range)
{
    for (const Addr at : {range.start, range.end}) {
        const auto area = areaAt(at);
        if (area != areas.end() && area->first != at) {
            areas.emplace(at, area->second);
            areas.at(area->first).end = at;
        }
    }
}

void
AddressSpace::map(Range range, const Mapping &mapping)
{
    unmap(range);
    areas.emplace(range.start, Area{range.end, mapping});
    used.add(range.start, range.end);
}

void
AddressSpace::adopt(Range range, const Mapping &mapping)
{
    if (range.size() == 0)
        return;
    split(range);
    areas.erase(areas.lower_bound(range.start), areas.lower_bound(range.end));
    areas.emplace(range.start, Area{range.end, mapping});
    used.add(range.start, range.end);
    for (Addr vpage = range.start; vpage < range.end; vpage += PageBytes) {
        if (const auto *entry = table.lookup(vpage))
            enter(vpage, entry->paddr, mapping);
    }
}

void
AddressSpace::unmap(Range range)
{
    discard(range);
    split(range);
    writeBackFiles(range);
    used.remove(range.start, range.end);
    areas.erase(areas.lower_bound(range.start), areas.lower_bound(range.end));
}

void
AddressSpace::discard(Range range)
{
    auto vpage = resident.lower_bound(range.start);
    while (vpage != resident.end() && *vpage < range.end) {
        if (!find(*vpage)->shared)
            frames.free(table.lookup(*vpage)->paddr);
        table.unmap(*vpage, PageBytes);
        vpage = resident.erase(vpage);
    }
}

void
AddressSpace::move(Range from, Addr to)
{
    const Addr shift = to - from.start;
    split(from);
    const auto first = areas.lower_bound(from.start);
    const auto last = areas.lower_bound(from.end);
    const std::vector<std::pair<Addr, Area>> moved(first, last);
    areas.erase(first, last);
    used.remove(from.start, from.end);
    for (auto [start, area] : moved) {
        area.end += shift;
        area.mapping.toOffset -= shift;
        areas.emplace(start + shift, area);
        used.add(start + shift, area.end);
    }

    const std::vector<Addr> pages(resident.lower_bound(from.start),
                                  resident.lower_bound(from.end));
    for (const Addr vpage : pages) {
        table.remap(vpage, PageBytes, vpage + shift);
        resident.erase(vpage);
        resident.insert(vpage + shift);
    }
}

int
AddressSpace::modify(Range range, const std::function<int(Mapping &)> &change)
{
    split(range);
    for (auto area = areas.lower_bound(range.start);
         area != areas.end() && area->first < range.end; ++area) {
        Mapping &mapping = area->second.mapping;
        if (const int error = change(mapping))
            return error;
        for (auto vpage = resident.lower_bound(area->first);
             vpage != resident.end() && *vpage < area->second.end; ++vpage)
            enter(*vpage, table.lookup(*vpage)->paddr, mapping);
    }
    return 0;
}

void
AddressSpace::writeBackFiles(Range range) const
{
    for (auto area = areas.lower_bound(range.start);
         area != areas.end() && area->first < range.end; ++area) {
        if (area->second.mapping.shared)
            area->second.mapping.file->writeBack();
    }
}

} // namespace gem5::mte
