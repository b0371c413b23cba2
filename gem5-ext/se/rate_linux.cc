#include "se/rate_linux.hh"

#include <filesystem>

#include "se/kernel.hh"

namespace gem5::mte
{

RateLinux::RateLinux(const MteRateLinuxParams &params) : Linux(params)
{
    params.mte->watcher = this;
    for (const RateGuest *guest : params.guests) {
        const MteRateGuestParams &own = guest->params();
        guests.push_back({static_cast<const MteLinuxParams &>(params)});
        MteLinuxParams &options = guests.back().options;
        options.seed = own.seed;
        options.stack_mode = own.stack_mode;
        options.mounts = own.mounts;
        options.guest_executable = own.guest_executable;
        options.stdin_fd = own.stdin_fd;
        options.stdout_fd = own.stdout_fd;
        options.stderr_fd = own.stderr_fd;
    }
}

void
RateLinux::makeKernels()
{
    fatal_if(static_cast<int>(guests.size()) != system->threads.size(),
             "%s needs one of its `guests` for each CPU.", name());
    for (int cpu = 0; cpu < system->threads.size(); ++cpu)
        addKernel(guests[cpu].options, cpu);
}

void
RateLinux::syscall(ThreadContext *tc)
{
    // The processes take turns with gem5's one working folder.
    const Kernel &own = kernelOf(*tc);
    if (std::error_code removed; foldersDiffer)
        std::filesystem::current_path(own.process.hostCwd, removed);
    Linux::syscall(tc);
    foldersDiffer |= own.changedFolder;
    if (Guest &guest = guests[tc->cpuId()];
        std::exchange(guest.isResuming, false))
        guest.resumed = {curTick(), guest.instructions};
    stopIfEnded(tc->cpuId());
}

void
RateLinux::takeException(ThreadContext *tc, const Exception &cause)
{
    Linux::takeException(tc, cause);
    stopIfEnded(tc->cpuId());
}

void
RateLinux::retired(int cpu)
{
    if (++guests[cpu].instructions == guests[cpu].limit)
        stop(cpu);
}

void
RateLinux::marked(int cpu, model::Marker marker)
{
    guests[cpu].markers.push_back(static_cast<unsigned>(marker));
    stop(cpu);
}

void
RateLinux::stopIfEnded(int cpu)
{
    if (kernels[cpu]->ending)
        stop(cpu);
}

void
RateLinux::stop(int cpu)
{
    Guest &guest = guests.at(cpu);
    if (guest.stopped)
        return;
    guest.stopped = {curTick(), guest.instructions};
    kernels[cpu]->hold();
    MteSystem::pause();
}

void
RateLinux::release(int cpu, std::uint64_t limit, bool begins)
{
    Guest &guest = guests.at(cpu);
    guest.limit = limit;
    guest.stopped.reset();
    guest.isResuming = kernels[cpu]->release() && begins;
    if (begins)
        guest.resumed = {curTick(), guest.instructions};
}

std::map<std::string, std::uint64_t>
RateLinux::progressOf(int cpu) const
{
    const Guest &guest = guests.at(cpu);
    const Moment moment =
        guest.stopped.value_or(Moment{curTick(), guest.instructions});
    return {{"stopped", guest.stopped.has_value()},
            {"ticks", moment.tick - guest.resumed.tick},
            {"instructions", moment.instructions - guest.resumed.instructions},
            {"all_instructions", guest.instructions},
            {"pages_tagged", kernels.at(cpu)->space.pagesTagged()},
            {"peak_pages", kernels[cpu]->frames.peak()}};
}

std::vector<unsigned>
RateLinux::takeHintsOf(int cpu)
{
    return std::exchange(guests.at(cpu).markers, {});
}

std::map<std::string, std::string>
RateLinux::endingOf(int cpu) const
{
    return fieldsOfEnding(*kernels.at(cpu));
}

std::vector<std::string>
RateLinux::recordOf(int cpu) const
{
    return kernels.at(cpu)->record.entries();
}

} // namespace gem5::mte
