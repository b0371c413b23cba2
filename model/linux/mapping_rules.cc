#include "model/linux/mapping_rules.hh"

#include "model/linux/host_files.hh"

namespace mtesim::model
{

bool
mapsTaggableMemory(const Arguments &call, int host_fd)
{
    const int flags = call.integer(3);
    return !(flags & MAP_HUGETLB) &&
           ((flags & MAP_ANONYMOUS) || isInTmpfs(host_fd));
}

std::optional<Range>
pagesAt(Addr start, Addr size)
{
    if (start % PageBytes != 0 || start > abi::AddressSpaceEnd ||
        size > abi::AddressSpaceEnd - start)
        return std::nullopt;
    return Range{start, start + alignUp(size, PageBytes)};
}

std::optional<Range>
rangeArgument(const Arguments &call)
{
    return pagesAt(call.pointer(0).address(), call.args[1]);
}

int
checkMmap(const Arguments &call)
{
    const Addr size = call.args[1], offset = call.args[5];
    if (size == 0 || offset % PageBytes != 0 ||
        !(call.integer(3) & (MAP_SHARED | MAP_PRIVATE)))
        return -EINVAL;
    return size > abi::AddressSpaceEnd ? -ENOMEM : 0;
}

int
checkMprotect(const Arguments &call)
{
    constexpr int Known = PermissionBits | abi::ProtMte | abi::ProtBti;
    return !rangeArgument(call) || (call.integer(2) & ~Known) ? -EINVAL : 0;
}

int
checkMremap(const Arguments &call)
{
    const Addr new_size = call.args[2];
    const int flags = call.integer(3);
    const bool valid = rangeArgument(call) && call.args[1] != 0 &&
                       new_size != 0 && new_size <= abi::AddressSpaceEnd &&
                       flags != MREMAP_FIXED &&
                       !(flags & ~(MREMAP_MAYMOVE | MREMAP_FIXED));
    return valid ? 0 : -EINVAL;
}

} // namespace mtesim::model
