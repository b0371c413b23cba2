#include "quicksim/frontend/user/linux/user_memory.hh"

#include <algorithm>
#include <climits>

namespace mtesim::quick
{

Addr
UserMemory::reach(Pointer pointer, Addr size, bool writes) const
{
    if (pointer.hasTopByte() &&
        !(thread.taggedAddrCtrl & abi::PrTaggedAddrEnable))
        return 0;
    // Linux moves no more than this in one call.
    const Addr most = std::min<Addr>(size, INT_MAX);
    const bool checked = model::kernelChecks(thread.mte.mode, writes);
    for (Addr done = 0; done < most;) {
        const Addr vaddr = pointer.address() + done;
        const unsigned chunk =
            std::min(most - done, PageBytes - vaddr % PageBytes);
        const AddressSpace::Mapping &mapping = space.mappingAt(vaddr);
        if (!(mapping.protection &
              (writes ? PROT_WRITE : PROT_READ | PROT_WRITE)))
            return done;
        if (checked && mapping.tagged) {
            Access access{AccessKind::Load, pointer + done, chunk};
            access.pieces[0] = {space.touch(vaddr).physical(vaddr), chunk,
                                true};
            if (const auto mismatch = tags.check(access))
                return mismatch->pointer.address() - pointer.address();
        }
        done += chunk;
    }
    return size;
}

std::optional<std::string>
UserMemory::readPath(Pointer pointer) const
{
    std::string path;
    while (path.size() < PATH_MAX) {
        const auto next = read<char>(pointer + path.size());
        if (!next)
            return std::nullopt;
        if (*next == '\0')
            break;
        path += *next;
    }
    return path;
}

} // namespace mtesim::quick
