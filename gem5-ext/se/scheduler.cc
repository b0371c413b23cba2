#include "se/scheduler.hh"

#include <algorithm>
#include <utility>

#include "arch/arm/regs/int.hh"
#include "compat/se_process.hh"
#include "cpu/base.hh"

namespace gem5::mte
{

Scheduler::Scheduler(System &system, int first_cpu, MteSystem &mte,
                     model::EmulatedKernel &kernel,
                     model::ProcessSignals &signals,
                     std::function<Addr()> parking_place)
    : system(system), firstCpu(first_cpu), mte(mte), kernel(kernel),
      runQueue(kernel.runQueue), signals(signals),
      parkingPlace(std::move(parking_place)),
      preemption([this] { interruptPreempted(); }, "end of a time slice")
{
    for (unsigned cpu = 0; cpu < kernel.cpus; ++cpu) {
        fatal_if(tcOf(cpu).cpuId() != idOf(cpu),
                 "CPUs must have cpu_id 0, 1, 2 in order.");
        idleEnds.emplace_back(
            [this, cpu] {
                if (threadOn(cpu))
                    tcOf(cpu).activate();
            },
            "end of the kernel's time");
    }
}

void
Scheduler::boot()
{
    Thread &first = create();
    first.context = &mte.context(firstCpu);
    first.state = Thread::Running;
    kernel.assignIdentity(first, first.context->mte);
    runQueue.ready(first, kernel.nanoseconds());
    mte.accounts->switchTo(firstCpu, &first);
    for (unsigned cpu = 1; cpu < kernel.cpus; ++cpu) {
        jump(tcOf(cpu), parkingPlace());
        markSuspended(tcOf(cpu));
    }
}

void
Scheduler::transfer(Archive &archive)
{
    std::size_t count = threads.size();
    archive(tickets, count);
    for (std::size_t i = 0; i < count; ++i) {
        Thread &thread = archive.restoring ? append() : threads[i];
        thread.transfer(archive);
        if (archive.restoring && thread.state != Thread::Free)
            runQueue.add(thread);
        if (archive.restoring && thread.state == Thread::Running) {
            thread.context = &mte.context(idOf(thread.cpu));
            mte.accounts->switchTo(idOf(thread.cpu), &thread);
        }
        archive(*thread.context);
        archive.event(thread.deadline, system);
        archive.event(thread.timerTick, system);
    }
    archive.event(preemption, system);
}

Thread &
Scheduler::append()
{
    Thread &thread = threads.emplace_back(
        [this](Thread &due) { wake(due, due.wait.onDeadline); });
    signals.addThread(thread.signals);
    return thread;
}

Thread &
Scheduler::create()
{
    const auto free =
        std::find_if(threads.begin(), threads.end(), [](const Thread &thread) {
            return thread.state == Thread::Free;
        });
    Thread &thread = free == threads.end() ? append() : *free;
    static_cast<model::Task &>(thread) = {};
    thread.savedContext = {};
    thread.signals = {};
    thread.asyncFault.reset();
    thread.owedCycles = 0;
    return thread;
}

bool
Scheduler::deadlocked() const
{
    return std::all_of(threads.begin(), threads.end(), [](const Thread &t) {
        return t.state == Thread::Free ||
               (t.state == Thread::Waiting && !t.wait.deadline);
    });
}

void
Scheduler::save(Thread &thread, Thread::State next_state)
{
    thread.state = next_state;
    thread.registers = readRegisters(tcOf(thread));
    thread.savedContext = std::exchange(*thread.context, {});
    thread.context = &thread.savedContext;
    mte.accounts->switchTo(idOf(thread.cpu), nullptr);
}

void
Scheduler::suspend(Thread &thread)
{
    save(thread, Thread::Ready);
    park(tcOf(thread));
}

void
Scheduler::unload(Thread &thread, Thread::State next_state)
{
    ThreadContext &tc = tcOf(thread);
    save(thread, next_state);
    if (model::Task *next = runQueue.release(thread, kernel.nanoseconds())) {
        static_cast<Thread *>(next)->state = Thread::Ready;
        jump(tc, parkingPlace());
    } else {
        park(tc);
    }
}

void
Scheduler::sleep(Thread &thread, const Wait &wait)
{
    thread.wait = wait;
    thread.wait.ticket = ++tickets;
    if (wait.deadline)
        system.schedule(thread.deadline,
                        std::max(*wait.deadline, curTick() + 1));
    unload(thread, Thread::Waiting);
}

void
Scheduler::exit(Thread &thread)
{
    unload(thread, Thread::Free);
    runQueue.remove(thread);
}

void
Scheduler::preemptIfDue(Thread &thread)
{
    if (thread.state == Thread::Running &&
        runQueue.preempts(thread, kernel.nanoseconds())) {
        unload(thread, Thread::Queued);
        makeReady(thread);
    }
    planPreemption();
}

void
Scheduler::planPreemption()
{
    const std::int64_t due = runQueue.nextPreemption();
    if (due != model::RunQueue::Never)
        system.reschedule(preemption,
                          std::max(kernel.engineTime(due), curTick()), true);
}

void
Scheduler::interruptPreempted()
{
    for (Thread &thread : threads) {
        if (thread.state == Thread::Running &&
            runQueue.preempts(thread, kernel.nanoseconds()))
            thread.context->interrupted = true;
    }
}

void
Scheduler::park(ThreadContext &tc)
{
    jump(tc, parkingPlace());
    tc.suspend();
}

void
Scheduler::idle(Thread &thread, unsigned cycles)
{
    ThreadContext &tc = tcOf(thread);
    system.reschedule(idleEnds[thread.cpu],
                      tc.getCpuPtr()->clockEdge(Cycles(cycles)), true);
    tc.suspend();
}

void
Scheduler::load(Thread &thread)
{
    thread.state = Thread::Running;
    thread.context = &mte.context(idOf(thread.cpu));
    *thread.context = thread.savedContext;
    writeRegisters(tcOf(thread), thread.registers);
    mte.accounts->switchTo(idOf(thread.cpu), &thread);
}

void
Scheduler::makeReady(Thread &thread)
{
    const bool has_cpu = runQueue.ready(thread, kernel.nanoseconds());
    thread.state = has_cpu ? Thread::Ready : Thread::Queued;
    if (has_cpu)
        tcOf(thread).activate();
    planPreemption();
}

void
Scheduler::wake(Thread &thread, Wait::Outcome outcome)
{
    if (thread.deadline.scheduled())
        system.deschedule(thread.deadline);
    if (outcome)
        thread.registers.x[0] = *outcome;
    else
        thread.registers.pc -= abi::InstructionBytes;
    makeReady(thread);
}

} // namespace gem5::mte
