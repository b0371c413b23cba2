#include "quicksim/frontend/system/simulation.hh"

#include <unistd.h>

#include <stdexcept>

#include "quicksim/frontend/system/findings.hh"

namespace mtesim::quick::system
{

using emulator::Pace;

Simulation::Simulation(const Job &given)
    : job(given), context(job.settings()),
      boots(context.settings.flag("run.boots")),
      startTime(std::stoull(context.settings.text("run.start_ns"))),
      processor(context, context.settings.count("run.cpus")),
      channels(job.folder, context.settings.text("run.stdin_log")),
      running(context.settings.count("run.cpus"))
{}

const model::GuestRam &
Simulation::ram()
{
    if (!guestRam.host) {
        const Addr bytes = Addr{context.settings.count("run.guest_mib")} << 20;
        if (bytes > processor.memory.frameBytes())
            throw std::runtime_error(
                "the tag store leaves the guest too little memory");
        guestRam = emulator::ram(bytes);
    }
    return guestRam;
}

const Site *
Simulation::translate(Addr pc, const std::vector<std::uint32_t> &words)
{
    if (executor && context.profile.isEnabled()) {
        const model::Walk walk =
            emulator::pageTables().walk(ram(), Pointer(pc));
        if (walk.reachesRam)
            executor->codePages.note(ram(), pc, walk.paddr);
    }
    return translations.add(pc, words);
}

void
Simulation::blocksDropped()
{
    translations.flush();
    if (stage == Stage::Ending)
        emulator::setPace(Pace::Instructions);
    if (stage != Stage::AboutToFollow)
        return;
    stage = Stage::Followed;
    emulator::setPace(Pace::Model);
    job.noteStart();
    executor.emplace(context, processor, ram(), *this);
}

void
Simulation::hostCall(unsigned cpu)
{
    const model::PageTables tables = emulator::pageTables();
    job.progress->inHost = true;
    const auto call = channels.serve(ram(), tables, Pointer(emulator::reg(0)));
    job.progress->inHost = false;
    if (!call)
        return;
    if (call->request != HOST_POLL_INPUT)
        noteSignOfLife();
    switch (call->request) {
    case HOST_BOOTED:
        return boots ? finishBoot() : void();
    case HOST_READ_JOB:
        if (stage == Stage::SettingUp)
            emulator::setPace(Pace::Instructions);
        return processes.meetInit(ram(), tables, running[cpu]);
    case HOST_FOLLOW:
        if (stage == Stage::SettingUp) {
            stage = Stage::AboutToFollow;
            emulator::retranslate(cpu);
        }
        return;
    case HOST_PROGRAM_ENDED:
    case HOST_STOP_FOLLOWING:
        return stopFollowing(cpu);
    case HOST_POWER_OFF:
        end("exit");
    default:
        return;
    }
}

void
Simulation::userSpWritten(unsigned cpu, unsigned source)
{
    const Pointer value(emulator::xOrZero(source));
    model::Processes::Current &current = running[cpu];
    if (value.bits() == current.task.bits())
        return;
    processes.noteStackPointer(ram(), emulator::pageTables(), value, current);
    if (!value.isUpper() && current.process != model::Processes::Init)
        noteSignOfLife();
}

void
Simulation::noteSignOfLife() const
{
    Job::Progress &progress = *job.progress;
    progress.userNanoseconds.store(emulator::now(), std::memory_order_relaxed);
    progress.userEmulated.store(progress.emulated, std::memory_order_relaxed);
}

void
Simulation::turnEnds()
{
    if (executor && !job.noteProgress(executor->regions.instructions()))
        end("interrupted");
}

void
Simulation::finishBoot()
{
    emulator::setPace(Pace::Stopped);
    emulator::stopCpus(running.size());
    Report report(job.folder);
    report.put("nanoseconds", emulator::now());
    report.finish("booted", job.hostSeconds());
}

void
Simulation::stopFollowing(unsigned cpu)
{
    if (stage == Stage::Ending)
        return;
    if (executor)
        executor->regions.finish();
    stage = Stage::Ending;
    emulator::retranslate(cpu);
}

void
Simulation::end(const std::string &cause)
{
    Report report(job.folder);
    if (executor)
        putFindings(report, *executor, processes);
    putEnding(report, channels);
    report.finish(cause, job.hostSeconds());
    _exit(0);
}

} // namespace mtesim::quick::system
