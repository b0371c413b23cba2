#include "quicksim/frontend/user/linux/calls.hh"

/**
 * @file
 * System calls that map memory. The emulator makes them without PROT_MTE, and
 * the address space follows.
 */

namespace mtesim::quick
{

namespace
{

using Range = AddressSpace::Range;
constexpr int Permissions = PROT_READ | PROT_WRITE | PROT_EXEC;

Range
rangeOf(Addr start, Addr size)
{
    return {start, start + model::alignUp(size, PageBytes)};
}

Range
rangeArgument(const SystemCall &call)
{
    return rangeOf(call.pointer(0).address(), call.args[1]);
}

/** These calls take a tagged address, whatever the thread has asked for. */
void
stripTag(Kernel &, Thread &, SystemCall &call)
{
    call.hostArgs[0] = call.pointer(0).address();
}

bool
mapsTaggableMemory(const SystemCall &call)
{
    const int flags = call.integer(3);
    return !(flags & MAP_HUGETLB) &&
           ((flags & MAP_ANONYMOUS) || host::isInMemory(call.integer(4)));
}

std::shared_ptr<AddressSpace::SharedFrames>
framesOfFile(Kernel &kernel, int fd)
{
    auto &known =
        kernel
            .sharedFiles[host::identityOf(fd).value_or(host::FileIdentity())];
    auto frames = known.lock();
    if (!frames)
        known = frames = kernel.space.makeShared();
    return kernel.openSharedFiles[fd] = frames;
}

bool
namesNoAddress(const SystemCall &call)
{
    return call.args[0] == 0 &&
           !(call.args[3] & (MAP_FIXED | MAP_FIXED_NOREPLACE));
}

/**
 * The emulator looks for room by visiting every mapping from the lowest up.
 * Once there are many, it is given the first hole that fits as a hint.
 */
void
hintAtRoom(const Kernel &kernel, SystemCall &call)
{
    constexpr std::size_t ManyMappings = 256;
    if (namesNoAddress(call) && kernel.space.mappingCount() > ManyMappings &&
        kernel.mmapFloor)
        call.hostArgs[0] = kernel.space.lowestRoom(
            model::alignUp(call.args[1], PageBytes), kernel.mmapFloor);
}

void
beforeMmap(Kernel &kernel, Thread &, SystemCall &call)
{
    hintAtRoom(kernel, call);
    call.hostArgs[2] &= ~abi::ProtMte;
    const bool bad_file =
        !(call.args[3] & MAP_ANONYMOUS) && !host::identityOf(call.integer(4));
    if ((call.args[2] & abi::ProtMte) && !mapsTaggableMemory(call) &&
        !bad_file)
        call.result = -EINVAL;
}

void
afterMmap(Kernel &kernel, Thread &thread, std::int64_t result)
{
    if (result < 0)
        return;
    const SystemCall &call = thread.call;
    if (namesNoAddress(call) && !kernel.mmapFloor)
        kernel.mmapFloor = result;
    AddressSpace::Mapping mapping{call.integer(2) & Permissions,
                                  (call.args[2] & abi::ProtMte) != 0,
                                  mapsTaggableMemory(call)};
    if (call.args[3] & MAP_SHARED) {
        mapping.shared = call.args[3] & MAP_ANONYMOUS
                             ? kernel.space.makeShared()
                             : framesOfFile(kernel, call.integer(4));
        mapping.offset = call.args[5] - result;
    }
    kernel.space.map(rangeOf(result, call.args[1]), mapping);
}

void
beforeMprotect(Kernel &kernel, Thread &thread, SystemCall &call)
{
    stripTag(kernel, thread, call);
    call.hostArgs[2] &= ~abi::ProtMte;
    const Range range = rangeArgument(call);
    if ((call.args[2] & abi::ProtMte) && range.start < range.end &&
        !kernel.space.taggable(range))
        call.result = -EINVAL;
}

void
afterMprotect(Kernel &kernel, Thread &thread, std::int64_t result)
{
    const SystemCall &call = thread.call;
    if (result == 0)
        kernel.space.protect(rangeArgument(call),
                             call.integer(2) & Permissions,
                             call.args[2] & abi::ProtMte);
}

void
afterMunmap(Kernel &kernel, Thread &thread, std::int64_t result)
{
    if (result == 0)
        kernel.space.unmap(rangeArgument(thread.call));
}

void
afterMremap(Kernel &kernel, Thread &thread, std::int64_t result)
{
    if (result >= 0)
        kernel.space.remap(rangeArgument(thread.call),
                           rangeOf(result, thread.call.args[2]));
}

void
afterMadvise(Kernel &kernel, Thread &thread, std::int64_t result)
{
    if (result == 0 && thread.call.integer(2) == MADV_DONTNEED)
        kernel.space.discard(rangeArgument(thread.call));
}

void
afterBrk(Kernel &kernel, Thread &, std::int64_t result)
{
    const Addr end = model::alignUp(result, PageBytes);
    if (end < kernel.heapEnd)
        kernel.space.unmap({end, kernel.heapEnd});
    kernel.heapEnd = end;
}

} // namespace

CallTable
memoryCalls()
{
    return {
        {214, {"brk", nullptr, afterBrk}},
        {215, {"munmap", stripTag, afterMunmap}},
        {216, {"mremap", stripTag, afterMremap}},
        {222, {"mmap", beforeMmap, afterMmap}},
        {226, {"mprotect", beforeMprotect, afterMprotect}},
        {227, {"msync", stripTag}},
        {228, {"mlock", stripTag}},
        {229, {"munlock", stripTag}},
        {232, {"mincore", stripTag}},
        {233, {"madvise", stripTag, afterMadvise}},
    };
}

} // namespace mtesim::quick
