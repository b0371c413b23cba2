#include "quicksim/sampling/thread_clocks.hh"

#include <algorithm>

namespace mtesim::quick
{

double
ThreadClocks::latest() const
{
    double time = 0;
    for (const Thread &thread : threads)
        time = std::max(time, thread.time);
    return time;
}

void
ThreadClocks::start(unsigned core, unsigned parent)
{
    threads[core] = threads[parent];
    threads[core].pace.doubt();
    threads[parent].pace.doubt();
}

bool
ThreadClocks::wake(unsigned core, unsigned waker)
{
    if (threads[waker].time <= threads[core].time)
        return false;
    threads[core].time = threads[waker].time;
    threads[core].path = threads[waker].path;
    return true;
}

void
ThreadClocks::sleepUntil(unsigned core, double time)
{
    threads[core].time = std::max(threads[core].time, time);
}

void
ThreadClocks::notePace(unsigned core, double pace)
{
    threads[core].pace.note(pace);
}

void
ThreadClocks::visit(unsigned core, std::uint32_t station, std::uint32_t offset)
{
    Thread &thread = threads[core];
    links.push_back({{station, core, offset, paceOf(core), 0},
                     thread.path.lastVisit,
                     thread.path.instructions});
    thread.path.lastVisit = links.size() - 1;
}

std::vector<ThreadClocks::Visit>
ThreadClocks::pathTo(unsigned core) const
{
    std::vector<Visit> visits;
    std::uint64_t end = threads[core].path.instructions;
    for (std::size_t at = threads[core].path.lastVisit; at != None;
         at = links[at].previous) {
        visits.push_back(links[at].visit);
        visits.back().instructions = end - links[at].instructionsBefore;
        end = links[at].instructionsBefore;
    }
    std::reverse(visits.begin(), visits.end());
    return visits;
}

void
ThreadClocks::setMilestone(unsigned core, Cycle now)
{
    Path &path = threads[core].path;
    milestones.push_back(
        {{static_cast<double>(now), path.stalled}, path.lastMilestone});
    path.lastMilestone = milestones.size() - 1;
}

RunningTime
ThreadClocks::runningTimeTo(unsigned core) const
{
    RunningTime running;
    for (std::size_t at = threads[core].path.lastMilestone; at != None;
         at = milestones[at].second)
        running.milestones.push_back(milestones[at].first);
    std::reverse(running.milestones.begin(), running.milestones.end());
    return running;
}

void
ThreadClocks::forgetPaths()
{
    milestones.clear();
    links.clear();
    for (Thread &thread : threads)
        thread.path = {};
}

} // namespace mtesim::quick
