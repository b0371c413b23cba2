#include "quicksim/frontend/user/linux/scheduler.hh"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "quicksim/frontend/user/linux/host.hh"

namespace mtesim::quick
{

namespace
{

using Demand = Processor::Demand;

constexpr std::chrono::milliseconds Patience{4};
/** How often in a row the holder must be found blocked. */
constexpr unsigned Sightings = 3;

[[gnu::tls_model("initial-exec")]] thread_local Thread *self;

bool
blockedInHost(const Thread &thread)
{
    return host::isAsleep(thread.tid) && !thread.knocking.load();
}

/** Wait on a condition with a mutex that the caller has locked. */
std::cv_status
waitBriefly(std::condition_variable &condition, std::mutex &mutex)
{
    std::unique_lock lock(mutex, std::adopt_lock);
    const std::cv_status status = condition.wait_for(lock, Patience);
    lock.release();
    return status;
}

} // namespace

Scheduler::Scheduler(Context &context, Processor &processor, EndRun end)
    : threads(context.settings.count("run.cpus")),
      seed(std::stoull(context.settings.text("run.seed"))), context(context),
      processor(processor), end(std::move(end)), holder(&threads.front())
{
    for (unsigned cpu = 0; cpu < threads.size(); ++cpu)
        threads[cpu].cpu = cpu;
    self = holder;
    christen(*holder, gettid());
}

void
Scheduler::christen(Thread &thread, pid_t tid)
{
    thread.tid = tid;
    thread.guestTid = abi::ProcessId + static_cast<pid_t>(threadsMade);
    thread.mte.randomStream = model::randomNumber(seed, threadsMade++);
    thread.mte.randomsUsed = 0;
    thread.state = Thread::Runnable;
    processor.setDemand(thread.cpu, Demand::Hunger);
}

Thread &
Scheduler::enter()
{
    if (self)
        self->knocking.store(true, std::memory_order_release);
    mutex.lock();
    while (!self) {
        // The parent has yet to learn this thread's ID.
        for (Thread &thread : threads) {
            if (thread.state == Thread::Runnable && thread.tid == gettid())
                self = &thread;
        }
        if (!self)
            waitBriefly(changed, mutex);
    }
    self->knocking.store(false, std::memory_order_relaxed);
    if (self->state == Thread::Away) {
        self->state = Thread::Runnable;
        processor.setDemand(self->cpu, Demand::Hunger);
        changed.notify_all();
        if (!holder)
            holder = self;
    }
    await(*self);
    return *self;
}

Thread &
Scheduler::seize()
{
    if (threaded)
        mutex.lock();
    return self ? *self : threads.front();
}

void
Scheduler::await(Thread &thread)
{
    std::uint64_t seen = events;
    for (unsigned sightings = 0; holder != &thread;) {
        if (waitBriefly(thread.turnCame, mutex) == std::cv_status::no_timeout)
            continue;
        const bool blocked = holder && holder != &thread && replaceable &&
                             seen == events && blockedInHost(*holder);
        seen = events;
        sightings = blocked ? sightings + 1 : 0;
        if (sightings == Sightings) {
            holder->state = Thread::Away;
            processor.setDemand(holder->cpu, Demand::None);
            handTo(choose(*holder));
        }
    }
    replaceable = true;
    ++events;
}

void
Scheduler::calledHost()
{
    // If the call has unblocked others, see them back, so that the host's
    // timing does not decide when they return.
    for (const Thread &other : threads) {
        while (other.state == Thread::Away && !blockedInHost(other)) {
            replaceable = false;
            waitBriefly(changed, mutex);
        }
    }
    replaceable = true;
}

void
Scheduler::handTo(Thread *next)
{
    holder = next;
    replaceable = false;
    ++events;
    if (next)
        next->turnCame.notify_one();
}

Thread *
Scheduler::choose(const Thread &after)
{
    for (;;) {
        Cycle deadline = Never;
        bool runnable = false, away = false;
        for (Thread &thread : threads) {
            if (thread.state == Thread::Waiting &&
                thread.wait.deadline <= context.clock.now())
                wake(thread, thread.wait.onDeadline);
            if (thread.state == Thread::Waiting)
                deadline = std::min(deadline, thread.wait.deadline);
            runnable |= thread.state == Thread::Runnable;
            away |= thread.state == Thread::Away;
        }
        for (unsigned turn = 1; turn <= threads.size(); ++turn) {
            Thread &thread = threads[(after.cpu + turn) % threads.size()];
            if (thread.state == Thread::Runnable &&
                (!processor.timing() || processor.demandMet(thread.cpu)))
                return &thread;
        }
        if (!runnable && deadline == Never) {
            if (!away)
                end(Ending::killed(after.pc,
                                   "every thread waits for another"));
            return nullptr;
        }
        processor.run(deadline);
    }
}

void
Scheduler::yield(Thread &thread, Demand demand)
{
    if (thread.state == Thread::Runnable)
        processor.setDemand(thread.cpu, demand);
    Thread *next = choose(thread);
    if (next != &thread) {
        handTo(next);
        await(thread);
    }
    processor.setDemand(thread.cpu, Demand::Hunger);
}

void
Scheduler::sleep(Thread &thread, const Wait &wait)
{
    thread.wait = wait;
    thread.wait.ticket = tickets++;
    thread.state = Thread::Waiting;
    processor.setDemand(thread.cpu, Demand::None);
}

void
Scheduler::wake(Thread &thread, std::optional<std::int64_t> result)
{
    thread.call.result = result;
    thread.call.restarts = !result;
    if (!result)
        thread.interrupted = thread.wait;
    thread.state = Thread::Runnable;
    processor.setDemand(thread.cpu, Demand::Hunger);
}

int
Scheduler::wakeFutex(Addr futex, int count, std::uint32_t bitset)
{
    int woken = 0;
    do {
        Thread *first = nullptr;
        for (Thread &thread : threads) {
            if (thread.state == Thread::Waiting &&
                thread.wait.futex == futex && (thread.wait.bitset & bitset) &&
                (!first || thread.wait.ticket < first->wait.ticket))
                first = &thread;
        }
        if (!first)
            break;
        wake(*first, 0);
    } while (++woken < count);
    return woken;
}

Thread *
Scheduler::reserve(const Thread &parent)
{
    for (Thread &thread : threads) {
        if (thread.state != Thread::Free)
            continue;
        static_cast<ThreadLife &>(thread) = {};
        thread.mte = parent.mte;
        thread.taggedAddrCtrl = parent.taggedAddrCtrl;
        thread.state = Thread::Reserved;
        threaded = true;
        return &thread;
    }
    return nullptr;
}

const Thread *
Scheduler::start(std::int64_t tid)
{
    Thread *started = nullptr;
    for (Thread &thread : threads) {
        if (thread.state == Thread::Reserved && tid > 0) {
            christen(thread, tid);
            started = &thread;
        } else if (thread.state == Thread::Reserved) {
            thread.state = Thread::Free;
        }
    }
    changed.notify_all();
    return started;
}

void
Scheduler::exit(Thread &thread)
{
    thread.state = Thread::Free;
    processor.setDemand(thread.cpu, Demand::None);
    handTo(choose(thread));
}

unsigned
Scheduler::liveThreads() const
{
    return std::count_if(
        threads.begin(), threads.end(),
        [](const Thread &thread) { return thread.state != Thread::Free; });
}

} // namespace mtesim::quick
