#include <sys/shm.h>

#include <filesystem>

#include "quicksim/frontend/user/linux/calls.hh"
#include "quicksim/frontend/user/linux/program_image.hh"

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

/** For a call that takes a tagged address, whatever the thread has asked for.
 */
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
    if (namesNoAddress(call) &&
        kernel.space.mappings().size() > ManyMappings && kernel.mmapFloor)
        call.hostArgs[0] = kernel.space.lowestRoom(
            model::alignUp(call.args[1], PageBytes), kernel.mmapFloor);
}

void
beforeMmap(Kernel &kernel, Thread &thread, SystemCall &call)
{
    if (const int error = kernel.apply(thread, model::checkMmap))
        call.result = error;
    call.hostArgs[3] &= ~std::uint64_t{MAP_GROWSDOWN};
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
        call.integer(2) & PermissionBits,
        kernel.apply(thread, model::mapsTags),
        model::mapsTaggableMemory(call, call.integer(4))};
    const Range pages = rangeOf(result, call.args[1]);
    mapping.offset = call.args[5] - result;
    const bool anonymous = call.args[3] & MAP_ANONYMOUS;
    if (call.args[3] & MAP_SHARED)
        mapping.shared = anonymous ? kernel.space.makeShared()
                                   : framesOfFile(kernel, call.integer(4));
    if (!anonymous) {
        const std::string link =
            "/proc/self/fd/" + std::to_string(call.integer(4));
        std::error_code ignored;
        mapping.file =
            kernel.paths.toGuest(std::filesystem::read_symlink(link, ignored));
        if ((mapping.protection & PROT_EXEC) && !mapping.shared)
            replaceM5ops(link, pages, call.args[5]);
    }
    kernel.space.map(pages, mapping);
}

/** Have QEMU make the part of a call that will succeed, if there is one. */
void
narrowTo(const model::PartialChange &change, SystemCall &call)
{
    call.pages = change.pages;
    call.hostArgs[0] = change.pages.start;
    call.hostArgs[1] = change.pages.size();
    (change.pages.size() > 0 ? call.resultOnSuccess : call.result) =
        change.result;
}

void
beforeMprotect(Kernel &kernel, Thread &thread, SystemCall &call)
{
    narrowTo(kernel.apply(thread, model::planMprotect), call);
    call.hostArgs[2] &= ~std::uint64_t{abi::ProtMte | PROT_GROWSDOWN};
}

void
afterMprotect(Kernel &kernel, Thread &thread, std::int64_t result)
{
    const SystemCall &call = thread.call;
    if (result == 0)
        kernel.space.protect(call.pages, call.integer(2) & PermissionBits,
                             asksForTags(call));
}

void
afterMunmap(Kernel &kernel, Thread &thread, std::int64_t result)
{
    const SystemCall &call = thread.call;
    if (result == 0)
        kernel.space.unmap(rangeOf(call.pointer(0).address(), call.args[1]));
}

void
beforeMadvise(Kernel &kernel, Thread &thread, SystemCall &call)
{
    const model::PartialChange change =
        kernel.apply(thread, model::planMadvise);
    call.result = change.result;
    for (const model::AreaView &area : kernel.areasIn(change.pages)) {
        const Addr start = std::max(area.range.start, change.pages.start);
        guest::clear(start,
                     std::min(area.range.end, change.pages.end) - start);
    }
    kernel.space.discard(change.pages);
}

void
beforeMsync(Kernel &kernel, Thread &thread, SystemCall &call)
{
    stripTag(kernel, thread, call);
    if (const int error = kernel.apply(thread, model::checkMsync))
        call.result = error;
}

/** Have QEMU map blank pages instead. With no `start`, it finds room. */
void
mapInstead(SystemCall &call, std::optional<Addr> start, Addr size,
           int protection)
{
    const unsigned flags =
        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (start ? MAP_FIXED : 0);
    call.hostNumber = sys::mmap;
    call.hostArgs = {
        start.value_or(0), size, static_cast<unsigned>(protection), flags,
        ~Addr{0},          0};
}

void
unmapInstead(SystemCall &call, Range pages)
{
    call.hostNumber = sys::munmap;
    call.hostArgs = {pages.start, pages.size()};
}

/**
 * QEMU's mremap either moves a mapping or fails to grow it, and always unmaps
 * the old pages. So it is used for moves alone, and only for those that the
 * host will make: of pages in one of its own mappings.
 */
void
beforeMremap(Kernel &kernel, Thread &thread, SystemCall &call)
{
    const model::Remapping &plan = call.remapping =
        kernel.apply(thread, model::planMremap);
    const AddressSpace::Mapping &mapping =
        kernel.space.mappingAt(plan.old.start);
    const bool stays = plan.start == plan.old.start;
    stripTag(kernel, thread, call);
    if (plan.error) {
        call.result = plan.error;
    } else if (plan.leavesMapping) {
        mapInstead(call, plan.start, plan.size, mapping.protection);
    } else if (stays && plan.size == plan.old.size()) {
        call.result = plan.old.start;
    } else if (stays && plan.size < plan.old.size()) {
        unmapInstead(call, {plan.kept.end, plan.old.end});
        call.resultOnSuccess = plan.old.start;
    } else if (stays && !mapping.shared && mapping.file.empty()) {
        mapInstead(call, plan.old.end, plan.size - plan.old.size(),
                   mapping.protection);
        call.resultOnSuccess = plan.old.start;
    } else if (stays && !(call.integer(3) & MREMAP_MAYMOVE)) {
        call.result = kernel.refuse(
            call.number, ENOMEM, "growing a file or shared memory in place");
    } else if (!guest::isOneHostMapping(plan.kept.start, plan.kept.size())) {
        if (!mapping.shared && mapping.file.empty())
            guest::joinOnHost(plan.kept.start, plan.kept.size(),
                              mapping.protection);
        else
            call.result = kernel.refuse(call.number, EFAULT,
                                        "a file that was mapped in pieces");
    }
}

void
movePages(Range from, Addr to)
{
    using Page = std::array<char, PageBytes>;
    for (Addr done = 0; done < from.size(); done += PageBytes) {
        const Page page =
            guest::read<Page>(from.start + done).value_or(Page{});
        if (page != Page{})
            guest::write(to + done, page);
    }
    guest::clear(from.start, from.size());
}

void
afterMremap(Kernel &kernel, Thread &thread, std::int64_t result)
{
    if (result < 0)
        return;
    const model::Remapping &plan = thread.call.remapping;
    const AddressSpace::Mapping mapping =
        kernel.space.mappingAt(plan.old.start);
    if (thread.call.hostNumber == sys::munmap) {
        kernel.space.unmap({plan.kept.end, plan.old.end});
    } else if (thread.call.resultOnSuccess) {
        kernel.space.map({plan.old.end, plan.old.start + plan.size}, mapping);
    } else {
        kernel.space.remap(plan.old, rangeOf(result, plan.size));
    }
    if (plan.leavesMapping) {
        movePages(plan.old, result);
        kernel.space.map(plan.old, mapping);
    }
}

void
afterBrk(Kernel &kernel, Thread &, std::int64_t result)
{
    Range &heap = kernel.heap;
    if (heap.start == 0) // A program first asks where the break is.
        heap.start = heap.end = result;
    const Addr from =
                   model::alignUp(std::exchange(heap.end, result), PageBytes),
               to = model::alignUp(result, PageBytes);
    if (to < from)
        kernel.space.unmap({to, from});
    else if (to > from)
        kernel.space.map({from, to}, {});
}

void
beforeSetLimit(Kernel &kernel, Thread &thread, SystemCall &call)
{
    const auto before = kernel.limits;
    const auto result =
        kernel.apply(thread, model::sharedHandler(call.number));
    const abi::Limit files = kernel.limits[RLIMIT_NOFILE];
    const rlimit host_files{files.soft, files.hard};
    setrlimit(RLIMIT_NOFILE, &host_files);

    const Range old = kernel.stack;
    call.pages = kernel.limits[RLIMIT_STACK].soft == before[RLIMIT_STACK].soft
                     ? old
                     : model::stackWithinLimit(kernel);
    if (call.pages.start < old.start)
        mapInstead(call, call.pages.start, old.start - call.pages.start,
                   kernel.space.mappingAt(old.start).protection);
    else if (call.pages.start > old.start)
        unmapInstead(call, {old.start, call.pages.start});
    (call.pages.start == old.start ? call.result : call.resultOnSuccess) =
        result;
}

void
afterSetLimit(Kernel &kernel, Thread &thread, std::int64_t result)
{
    if (result < 0)
        return;
    const Range old = std::exchange(kernel.stack, thread.call.pages);
    const AddressSpace::Mapping lowest = kernel.space.mappingAt(old.start);
    if (kernel.stack.start < old.start)
        kernel.space.map({kernel.stack.start, old.start}, lowest);
    else
        kernel.space.unmap({old.start, kernel.stack.start});
}

void
afterShmat(Kernel &kernel, Thread &thread, std::int64_t result)
{
    shmid_ds segment{};
    if (result < 0 || shmctl(thread.call.integer(0), IPC_STAT, &segment) != 0)
        return;
    const bool writable = !(thread.call.integer(2) & SHM_RDONLY);
    kernel.space.map(rangeOf(result, segment.shm_segsz),
                     {PROT_READ | (writable ? PROT_WRITE : 0), false, true,
                      kernel.space.makeShared(), -static_cast<Addr>(result)});
}

void
afterShmdt(Kernel &kernel, Thread &thread, std::int64_t result)
{
    const Addr start = thread.call.args[0];
    for (const model::AreaView &area :
         kernel.areasIn({start, start + (result == 0)}))
        kernel.space.unmap(area.range);
}

} // namespace

CallTable
memoryCalls()
{
    return {
        {sys::brk, {nullptr, afterBrk}},
        {sys::munmap, {stripTag, afterMunmap}},
        {sys::mremap, {beforeMremap, afterMremap}},
        {sys::mmap, {beforeMmap, afterMmap}},
        {sys::mprotect, {beforeMprotect, afterMprotect}},
        {sys::msync, {beforeMsync}},
        {sys::madvise, {beforeMadvise}},
        {sys::prlimit64, {beforeSetLimit, afterSetLimit}},
        {sys::setrlimit, {beforeSetLimit, afterSetLimit}},
        {sys::shmat, {nullptr, afterShmat}},
        {sys::shmdt, {nullptr, afterShmdt}},
    };
}

} // namespace mtesim::quick
