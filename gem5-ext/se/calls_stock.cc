#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "arch/arm/regs/int.hh"
#include "se/calls.hh"

/**
 * @file
 * System calls that gem5 emulates well enough. gem5 stops the simulation at a
 * bad pointer or descriptor and knows nothing of tags, so each call's
 * arguments are checked first.
 */

namespace gem5::mte
{

namespace
{

/** Checks one argument. @return An error, or 0. */
using Check = std::function<int(const Call &)>;

Check
descriptor(int index)
{
    return [index](const Call &call) {
        const int fd = call.integer(index);
        return hostDescriptor(call.kernel.process, fd) < 0 ? -EBADF : 0;
    };
}

Check
path(int index)
{
    return [index](const Call &call) {
        return call.user.readString(call.pointer(index)) ? 0 : -EFAULT;
    };
}

/** A directory's descriptor, followed by a path. */
Check
pathAt(int index)
{
    return [index](const Call &call) {
        const bool known =
            call.integer(index) == AT_FDCWD || descriptor(index)(call) == 0;
        return known ? path(index + 1)(call) : -EBADF;
    };
}

Check
output(int index, Addr size)
{
    return [=](const Call &call) {
        const Addr reached =
            call.user.accessible(call.pointer(index), size, Intent::Write);
        return reached == size ? 0 : -EFAULT;
    };
}

Check
optionalOutput(int index, Addr size)
{
    return [=](const Call &call) {
        return call.args.at(index) ? output(index, size)(call) : 0;
    };
}

/** A buffer, followed by its size. gem5 writes the whole buffer. */
Check
buffer(int index)
{
    return [index](const Call &call) {
        return output(index, call.args.at(index + 1))(call);
    };
}

int
roomForDescriptor(const Call &call)
{
    return std::min(freeDescriptor(call.kernel.process), 0);
}

Handler
stock(const std::vector<Check> &checks = {})
{
    return [checks](Call &call) -> Result {
        for (const Check &check : checks) {
            if (const int error = check(call))
                return error;
        }
        call.kernel.stockCall(&call.tc);
        return call.tc.getReg(ArmISA::int_reg::X0);
    };
}

/** gem5's openat emulates a few files, but knows nothing of our mounts. */
Handler
openAt()
{
    const Handler usual = stock({pathAt(0), roomForDescriptor});
    return [=](Call &call) -> Result {
        const auto path = relocated(call);
        return path ? openRelocated(call, *path) : usual(call);
    };
}

} // namespace

CallTable
stockCalls()
{
    return {
        {sys::ftruncate, stock({descriptor(0)})},
        {sys::fallocate, stock({descriptor(0)})},
        {sys::fchown, stock({descriptor(0)})},
        {sys::openat, openAt()},
        {sys::getdents64, stock({descriptor(0), buffer(1)})},
        {sys::lseek, stock({descriptor(0)})},
        {sys::uname, stock({output(0, 390)})},
        {sys::getrlimit, stock({output(1, 16)})},
        {sys::getuid, stock()},
        {sys::geteuid, stock()},
        {sys::getgid, stock()},
        {sys::getegid, stock()},
        {sys::sysinfo, stock({output(0, 112)})},
        {sys::prlimit64, stock({optionalOutput(3, 16)})},
    };
}

} // namespace gem5::mte
