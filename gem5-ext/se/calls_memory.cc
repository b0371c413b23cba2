#include <fcntl.h>
#include <sys/stat.h>

#include "se/calls.hh"

/** @file System calls that map memory. See model/linux/mapping_rules.hh. */

namespace gem5::mte
{

using model::alignUp;
using model::PageBytes;
using model::pagesAt;
using model::PermissionBits;
using model::rangeArgument;

namespace
{

std::optional<Addr>
findRoom(const Kernel &kernel, Addr size)
{
    const auto start = kernel.space.findFree(size, kernel.mmapCeiling);
    return start ? start : kernel.space.findFree(size, abi::AddressSpaceEnd);
}

/** What openForMapping() returns, besides the file's ID above these bits. */
enum MappedFileFlag : std::uint8_t
{
    MayWrite = 1,
    Taggable = 2,
};
constexpr unsigned MappedFileFlagBits = 2;

/** The part of mmap that uses the host. `file` holds the file that it finds.
 */
std::int64_t
openForMapping(const Call &call, const Mapping &mapping,
               MappedFiles::Pointer &file)
{
    MappedFiles &files = call.kernel.mappedFiles;
    const int fd = hostDescriptor(call.kernel.process, call.integer(4));
    struct stat status = {};
    if (fd < 0 || fstat(fd, &status) != 0)
        return -EBADF;

    const int mode = fcntl(fd, F_GETFL) & O_ACCMODE;
    const bool may_write = !mapping.shared || mode == O_RDWR;
    if (mode == O_WRONLY || ((mapping.protection & PROT_WRITE) && !may_write))
        return -EACCES;
    if (!S_ISREG(status.st_mode) && !S_ISCHR(status.st_mode))
        return -ENODEV;

    if (S_ISREG(status.st_mode))
        file = files.withIdentity({status.st_dev, status.st_ino});
    if (!file) {
        file = files.add(true);
        files.attach(file, fd);
    } else if (mode == O_RDWR) {
        file->open(fd);
    }
    return std::int64_t{file->id} << MappedFileFlagBits |
           (may_write ? MayWrite : 0) |
           (model::mapsTaggableMemory(call, fd) ? Taggable : 0);
}

/** @return An error, or 0 with the file's part of `mapping` filled in. */
int
attachFile(Call &call, Mapping &mapping)
{
    Kernel &kernel = call.kernel;
    const auto open = [&] {
        return openForMapping(call, mapping, mapping.file);
    };
    const std::int64_t found = kernel.journal.make(call, open).value_or(-EIO);
    if (found < 0)
        return static_cast<int>(found);
    mapping.mayWrite = found & MayWrite;
    mapping.taggable = found & Taggable;
    mapping.file = kernel.mappedFiles.withId(found >> MappedFileFlagBits);
    if (!mapping.file) // The call was replayed, and is the file's first.
        mapping.file = kernel.mappedFiles.add(true);
    if (mapping.taggable && mapping.shared)
        kernel.openTaggableFiles[call.integer(4)] = mapping.file;
    return 0;
}

Result
sysMmap(Call &call)
{
    Kernel &kernel = call.kernel;
    if (const int error = model::checkMmap(call))
        return error;
    const int flags = call.integer(3);
    const Addr size = alignUp(call.args[1], PageBytes);

    Mapping mapping{call.integer(2) & PermissionBits,
                    model::asksForTags(call)};
    mapping.shared = flags & MAP_SHARED;
    if (flags & MAP_HUGETLB) // No huge page is reserved.
        return mapping.tagged ? -EINVAL : -ENOMEM;
    if (!(flags & MAP_ANONYMOUS)) {
        if (const int error = attachFile(call, mapping))
            return error;
    } else if (mapping.shared) {
        mapping.file = kernel.mappedFiles.add(false);
    }
    if (mapping.tagged && !mapping.taggable)
        return -EINVAL;

    // mmap does not ignore a tag, so a tagged address is out of range.
    std::optional<Range> range = pagesAt(call.args[0], size);
    const bool free = range && kernel.space.isFree(*range);
    if (flags & (MAP_FIXED | MAP_FIXED_NOREPLACE)) {
        if (!range)
            return call.args[0] % PageBytes ? -EINVAL : -ENOMEM;
        if ((flags & MAP_FIXED_NOREPLACE) && !free)
            return -EEXIST;
    } else if (!free || range->start == 0) {
        const auto start = findRoom(kernel, size);
        if (!start)
            return -ENOMEM;
        range = Range{*start, *start + size};
    }

    mapping.toOffset = call.args[5] - range->start;
    kernel.space.map(*range, mapping);
    return range->start;
}

Result
sysMunmap(Call &call)
{
    const auto range = rangeArgument(call);
    if (!range || range->size() == 0)
        return -EINVAL;
    call.kernel.space.unmap(*range);
    return 0;
}

Result
sysMprotect(Call &call)
{
    const auto range = rangeArgument(call);
    const int protection = call.integer(2);
    if (!range || model::checkMprotect(call) != 0)
        return -EINVAL;

    AddressSpace &space = call.kernel.space;
    const Addr end = space.mappedUpTo(*range);
    const int error = space.modify({range->start, end}, [&](Mapping &mapping) {
        if ((protection & PROT_WRITE) && !mapping.mayWrite)
            return -EACCES;
        if (model::asksForTags(call) && !mapping.taggable)
            return -EINVAL;
        mapping.protection = protection & PermissionBits;
        // mprotect cannot take PROT_MTE away.
        mapping.tagged |= model::asksForTags(call);
        return 0;
    });
    return error ? error : end == range->end ? 0 : -ENOMEM;
}

Result
sysMremap(Call &call)
{
    AddressSpace &space = call.kernel.space;
    const auto old = rangeArgument(call);
    const int flags = call.integer(3);
    if (!old || model::checkMremap(call) != 0)
        return -EINVAL;
    const Addr size = alignUp(call.args[2], PageBytes);
    const Range kept{old->start, old->start + std::min(size, old->size())};
    if (!space.isUniform(kept))
        return -EFAULT;

    Addr start = old->start;
    if (flags & MREMAP_FIXED) {
        const auto target = pagesAt(call.args[4], size);
        if (!target || (target->start < old->end && old->start < target->end))
            return -EINVAL;
        space.unmap(*target);
        start = target->start;
    } else if (size > kept.size() &&
               !(pagesAt(start, size) &&
                 space.isFree({kept.end, start + size}))) {
        const auto room = findRoom(call.kernel, size);
        if (!(flags & MREMAP_MAYMOVE) || !room)
            return -ENOMEM;
        start = *room;
    }

    if (kept.end < old->end)
        space.unmap({kept.end, old->end});
    if (start != kept.start)
        space.move(kept, start);
    if (size > kept.size()) {
        const Mapping mapping = *space.find(start);
        space.map({start + kept.size(), start + size}, mapping);
    }
    return start;
}

/** For the calls whose only effect here is to check their range. */
Result
checkRange(Call &call)
{
    const auto range = rangeArgument(call);
    if (!range)
        return -EINVAL;
    return call.kernel.space.mappedUpTo(*range) == range->end ? 0 : -ENOMEM;
}

Result
sysMadvise(Call &call)
{
    const auto range = rangeArgument(call);
    if (range && call.integer(2) == MADV_DONTNEED)
        call.kernel.space.discard(*range);
    return checkRange(call);
}

Result
sysMsync(Call &call)
{
    call.kernel.space.writeBackFiles();
    return checkRange(call);
}

Result
sysMlock(Call &call)
{
    call.args[1] += call.args[0] % PageBytes;
    call.args[0] -= call.args[0] % PageBytes;
    return checkRange(call);
}

Result
sysMincore(Call &call)
{
    const auto range = rangeArgument(call);
    if (const Result checked = checkRange(call); !range || checked != 0)
        return checked;
    model::Pointer out = call.pointer(2);
    for (Addr at = range->start; at < range->end; at += PageBytes) {
        const std::uint8_t resident = call.kernel.space.page(at) ? 1 : 0;
        if (!call.user.write(out, resident))
            return -EFAULT;
        out = out + 1;
    }
    return 0;
}

Result
sysBrk(Call &call)
{
    Range &heap = call.kernel.heap;
    AddressSpace &space = call.kernel.space;
    const Addr wanted = call.args[0];
    if (wanted < heap.start || wanted > call.kernel.mmapCeiling)
        return heap.end;

    const Addr from = alignUp(heap.end, PageBytes);
    const Addr to = alignUp(wanted, PageBytes);
    if (to < from) {
        space.unmap({to, from});
    } else if (to > from) {
        if (!space.isFree({from, to}))
            return heap.end;
        space.map({from, to}, {});
    }
    return heap.end = wanted;
}

} // namespace

CallTable
memoryCalls()
{
    return {
        {sys::brk, sysBrk},           {sys::munmap, sysMunmap},
        {sys::mremap, sysMremap},     {sys::mmap, sysMmap},
        {sys::mprotect, sysMprotect}, {sys::msync, sysMsync},
        {sys::mlock, sysMlock},       {sys::munlock, sysMlock},
        {sys::mincore, sysMincore},   {sys::madvise, sysMadvise},
    };
}

} // namespace gem5::mte
