#include "model/linux/user_memory.hh"

#include <algorithm>

namespace mtesim::model
{

Addr
UserMemory::accessible(Pointer pointer, Addr size, Intent intent) const
{
    if (!task.accepts(pointer))
        return 0;
    // The kernel clears TCO for itself, whatever the thread has set.
    const AccessKind kind =
        intent == Intent::Write ? AccessKind::Store : AccessKind::Load;
    const bool checked = reportingIn(mte.mode, kind) == Reporting::Sync;

    size = std::min(size, LargestAccess);
    for (Addr done = 0; done < size;) {
        const Addr vaddr = pointer.address() + done;
        const unsigned chunk =
            std::min<Addr>(size - done, PageBytes - vaddr % PageBytes);
        if (!permits(vaddr, intent))
            return done;
        if (const auto paddr = checked ? taggedAddress(vaddr) : std::nullopt) {
            Access access{kind, pointer + done, chunk};
            access.pieces[0] = {*paddr, chunk, true};
            if (const auto mismatch = tags.check(access))
                return mismatch->pointer.address() - pointer.address();
        }
        done += chunk;
    }
    return size;
}

bool
UserMemory::read(Pointer pointer, void *data, Addr size) const
{
    return size == 0 || (accessible(pointer, size, Intent::Read) == size &&
                         copyIn(pointer.address(), data, size));
}

bool
UserMemory::write(Pointer pointer, const void *data, Addr size) const
{
    return size == 0 || (accessible(pointer, size, Intent::Write) == size &&
                         copyOut(pointer.address(), data, size));
}

std::optional<std::string>
UserMemory::readString(Pointer pointer) const
{
    std::string text;
    while (text.size() < PATH_MAX) {
        const auto next = read<char>(pointer + text.size());
        if (!next)
            return std::nullopt;
        if (*next == '\0')
            break;
        text += *next;
    }
    return text;
}

} // namespace mtesim::model
