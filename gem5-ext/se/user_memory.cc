#include "se/user_memory.hh"

#include <algorithm>
#include <climits>

namespace gem5::mte
{

using model::PageBytes;
using model::Pointer;

Addr
UserMemory::accessible(Pointer pointer, Addr size, Intent intent) const
{
    if (pointer.hasTopByte() &&
        !(thread.id.taggedAddrCtrl & abi::PrTaggedAddrEnable))
        return 0;
    const bool checked =
        model::kernelChecks(thread.context.mte.mode, intent == Intent::Write);

    for (Addr done = 0; done < size;) {
        const Addr vaddr = pointer.address() + done;
        if (space.touch(vaddr, intent) != AddressSpace::Outcome::Resolved)
            return done;
        const Page page = space.page(vaddr).value_or(Page{});
        const unsigned chunk =
            std::min<Addr>(size - done, PageBytes - vaddr % PageBytes);

        model::Access access{model::AccessKind::Load, pointer + done, chunk};
        access.pieces[0] = {page.frame + vaddr % PageBytes, chunk,
                            page.tagged && checked};
        if (const auto mismatch = tags.check(access))
            return mismatch->pointer.address() - pointer.address();
        done += chunk;
    }
    return size;
}

template <typename Copy>
bool
UserMemory::transfer(Pointer pointer, Addr size, Intent intent,
                     Copy copy) const
{
    if (accessible(pointer, size, intent) != size)
        return false;
    for (Addr done = 0; done < size;) {
        const Addr vaddr = pointer.address() + done;
        const Addr chunk =
            std::min(size - done, PageBytes - vaddr % PageBytes);
        const Page page = space.page(vaddr).value_or(Page{});
        copy(page.frame + vaddr % PageBytes, done, chunk);
        done += chunk;
    }
    return true;
}

bool
UserMemory::read(Pointer pointer, void *data, Addr size) const
{
    return transfer(
        pointer, size, Intent::Read, [&](Addr paddr, Addr done, Addr chunk) {
            memory.readBlob(paddr, static_cast<char *>(data) + done, chunk);
        });
}

bool
UserMemory::write(Pointer pointer, const void *data, Addr size) const
{
    return transfer(
        pointer, size, Intent::Write, [&](Addr paddr, Addr done, Addr chunk) {
            memory.writeBlob(paddr, static_cast<const char *>(data) + done,
                             chunk);
        });
}

std::optional<std::string>
UserMemory::readString(Pointer pointer) const
{
    std::string text;
    while (text.size() < PATH_MAX) {
        const auto next = read<char>(pointer + text.size());
        if (!next)
            break;
        if (*next == '\0')
            return text;
        text += *next;
    }
    return std::nullopt;
}

} // namespace gem5::mte
