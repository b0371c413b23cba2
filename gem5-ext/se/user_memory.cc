#include "se/user_memory.hh"

#include <algorithm>

namespace gem5::mte
{

using model::PageBytes;

bool
UserMemory::permits(Addr vaddr, Intent intent) const
{
    return space.touch(vaddr, intent) == AddressSpace::Outcome::Resolved;
}

std::optional<Addr>
UserMemory::taggedAddress(Addr vaddr) const
{
    const auto page = space.page(vaddr);
    if (!page || !page->tagged)
        return std::nullopt;
    return page->frame + vaddr % PageBytes;
}

template <typename Copy>
bool
UserMemory::forEachPage(Addr vaddr, Addr size, Copy copy) const
{
    for (Addr done = 0; done < size;) {
        const auto page = space.page(vaddr + done);
        if (!page)
            return false;
        const Addr in_page = (vaddr + done) % PageBytes;
        const Addr chunk = std::min(size - done, PageBytes - in_page);
        copy(page->frame + in_page, done, chunk);
        done += chunk;
    }
    return true;
}

bool
UserMemory::copyIn(Addr vaddr, void *data, Addr size) const
{
    return forEachPage(vaddr, size, [&](Addr paddr, Addr offset, Addr chunk) {
        memory.readBlob(paddr, static_cast<char *>(data) + offset, chunk);
    });
}

bool
UserMemory::copyOut(Addr vaddr, const void *data, Addr size) const
{
    journal.noteWrite(vaddr, data, size);
    return forEachPage(vaddr, size, [&](Addr paddr, Addr offset, Addr chunk) {
        memory.writeBlob(paddr, static_cast<const char *>(data) + offset,
                         chunk);
    });
}

bool
UserMemory::writeUnchecked(Addr vaddr, const std::vector<char> &bytes) const
{
    for (Addr vpage = model::alignDown(vaddr, PageBytes);
         vpage < vaddr + bytes.size(); vpage += PageBytes) {
        if (!permits(vpage, Intent::Write))
            return false;
    }
    return copyOut(vaddr, bytes.data(), bytes.size());
}

} // namespace gem5::mte
