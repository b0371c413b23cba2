#include "quicksim/frontend/user/linux/calls.hh"

/**
 * @file
 * System calls that map memory. The emulator makes them without PROT_MTE, and
 * the AddressSpace then records the result.
 */

namespace mtesim::quick
{

namespace
{

using model::asksForTags;
using model::PermissionBits;

Range
rangeOf(Addr start, Addr size)
{
    return {start, start + model::alignUp(size, PageBytes)};
}

/** QEMU checks the arguments, so these are not checked here. */
Range
pagesNamed(const SystemCall &call)
{
    return rangeOf(call.pointer(0).address(), call.args[1]);
}

/** These calls take a tagged address, whatever the thread has asked for. */
void
stripTag(Kernel &, Thread &, SystemCall &call)
{
    call.hostArgs[0] = call.pointer(0).address();
}

std::shared_ptr<AddressSpace::SharedFrames>
framesOfFile(Kernel &kernel, int fd)
{
    auto &known = kernel.sharedFiles[model::identityOf(fd).value_or(
        model::FileIdentity())];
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
 * Once there are many mappings, the emulator is given the first hole that fits
 * as a hint.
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
        !(call.args[3] & MAP_ANONYMOUS) && !model::identityOf(call.integer(4));
    if (asksForTags(call) &&
        !model::mapsTaggableMemory(call, call.integer(4)) && !bad_file)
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
    AddressSpace::Mapping mapping{
        call.integer(2) & PermissionBits, asksForTags(call),
        model::mapsTaggableMemory(call, call.integer(4))};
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
    const Range range = pagesNamed(call);
    if (asksForTags(call) && range.start < range.end &&
        !kernel.space.taggable(range))
        call.result = -EINVAL;
}

void
afterMprotect(Kernel &kernel, Thread &thread, std::int64_t result)
{
    const SystemCall &call = thread.call;
    if (result == 0)
        kernel.space.protect(pagesNamed(call),
                             call.integer(2) & PermissionBits,
                             asksForTags(call));
}

void
afterMunmap(Kernel &kernel, Thread &thread, std::int64_t result)
{
    if (result == 0)
        kernel.space.unmap(pagesNamed(thread.call));
}

void
afterMremap(Kernel &kernel, Thread &thread, std::int64_t result)
{
    if (result >= 0)
        kernel.space.remap(pagesNamed(thread.call),
                           rangeOf(result, thread.call.args[2]));
}

void
afterMadvise(Kernel &kernel, Thread &thread, std::int64_t result)
{
    if (result == 0 && thread.call.integer(2) == MADV_DONTNEED)
        kernel.space.discard(pagesNamed(thread.call));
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
        {sys::brk, {nullptr, afterBrk}},
        {sys::munmap, {stripTag, afterMunmap}},
        {sys::mremap, {stripTag, afterMremap}},
        {sys::mmap, {beforeMmap, afterMmap}},
        {sys::mprotect, {beforeMprotect, afterMprotect}},
        {sys::msync, {stripTag}},
        {sys::mlock, {stripTag}},
        {sys::munlock, {stripTag}},
        {sys::mincore, {stripTag}},
        {sys::madvise, {stripTag, afterMadvise}},
    };
}

} // namespace mtesim::quick
