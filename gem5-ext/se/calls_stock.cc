#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "arch/arm/regs/int.hh"
#include "se/calls.hh"

/**
 * @file
 * System calls that gem5 emulates well enough. It stops the simulation at a
 * bad pointer or descriptor, and knows nothing of tags, so we check those
 * first.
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

/** A buffer, followed by its size. gem5 writes all of it. */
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
stock(const char *name, const std::vector<Check> &checks = {})
{
    return {name, [checks](Call &call) -> Result {
                for (const Check &check : checks) {
                    if (const int error = check(call))
                        return error;
                }
                call.kernel.stockCall(&call.tc);
                return call.tc.getReg(ArmISA::int_reg::X0);
            }};
}

/** gem5's openat has some files of its own, but knows only the host's paths.
 */
Handler
openAt()
{
    const Handler usual = stock("openat", {pathAt(0), roomForDescriptor});
    return {usual.name, [=](Call &call) -> Result {
                const auto path = relocated(call);
                return path ? openRelocated(call, *path) : usual.run(call);
            }};
}

} // namespace

CallTable
stockCalls()
{
    return {
        {46, stock("ftruncate", {descriptor(0)})},
        {47, stock("fallocate", {descriptor(0)})},
        {55, stock("fchown", {descriptor(0)})},
        {56, openAt()},
        {61, stock("getdents64", {descriptor(0), buffer(1)})},
        {62, stock("lseek", {descriptor(0)})},
        {153, stock("times", {output(0, 32)})},
        {160, stock("uname", {output(0, 390)})},
        {163, stock("getrlimit", {output(1, 16)})},
        {165, stock("getrusage", {output(1, 144)})},
        {168, stock("getcpu", {optionalOutput(0, 4), optionalOutput(1, 4)})},
        {169, stock("gettimeofday", {output(0, 16)})},
        {172, stock("getpid")},
        {173, stock("getppid")},
        {174, stock("getuid")},
        {175, stock("geteuid")},
        {176, stock("getgid")},
        {177, stock("getegid")},
        {179, stock("sysinfo", {output(0, 112)})},
        {261, stock("prlimit64", {optionalOutput(3, 16)})},
    };
}

} // namespace gem5::mte
