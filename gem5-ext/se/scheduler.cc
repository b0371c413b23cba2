#include "se/scheduler.hh"

#include <algorithm>
#include <utility>

#include "arch/arm/regs/int.hh"
#include "compat/se_process.hh"
#include "cpu/base.hh"

namespace gem5::mte
{

Scheduler::Scheduler(System &system, MteSystem &mte,
                     std::function<Addr()> parking_place)
    : system(system), parkingPlace(std::move(parking_place))
{
    for (int cpu = 0; cpu < system.threads.size(); ++cpu) {
        ThreadContext &tc = *system.threads[cpu];
        fatal_if(tc.cpuId() != cpu, "CPUs must have cpu_id 0, 1, 2 in order.");
        Thread &thread = threads.emplace_back(cpu, mte.context(cpu));
        deadlines.emplace_back(
            [this, &thread] { wake(thread, thread.wait.onDeadline); },
            "guest deadline");
        idleEnds.emplace_back(
            [this, &thread] {
                if (thread.state == Thread::Running)
                    tcOf(thread).activate();
            },
            "end of the kernel's time");
    }
}

void
Scheduler::boot()
{
    for (Thread &thread : threads) {
        ThreadContext &tc = tcOf(thread);
        if (thread.cpu == 0) {
            thread.state = Thread::Running;
        } else {
            jump(tc, parkingPlace());
            markSuspended(tc);
        }
    }
}

void
Scheduler::transfer(Archive &archive)
{
    archive(tickets);
    for (Thread &thread : threads) {
        thread.transfer(archive);
        archive.event(deadlines[thread.cpu], system);
    }
}

Thread *
Scheduler::find(int tid)
{
    for (Thread &thread : threads) {
        if (thread.state != Thread::Free && thread.task.tid == tid)
            return &thread;
    }
    return nullptr;
}

Thread *
Scheduler::findFree()
{
    for (Thread &thread : threads) {
        if (thread.state == Thread::Free)
            return &thread;
    }
    return nullptr;
}

unsigned
Scheduler::liveThreads() const
{
    return std::count_if(threads.begin(), threads.end(), [](const Thread &t) {
        return t.state != Thread::Free;
    });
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
Scheduler::sleep(Thread &thread, const Wait &wait)
{
    thread.state = Thread::Waiting;
    thread.wait = wait;
    thread.wait.ticket = ++tickets;
    thread.resumePc = tcOf(thread).pcState().instAddr();
    if (wait.deadline)
        system.schedule(deadlines[thread.cpu],
                        std::max(*wait.deadline, curTick() + 1));
    park(thread);
}

void
Scheduler::park(Thread &thread)
{
    jump(tcOf(thread), parkingPlace());
    tcOf(thread).suspend();
}

void
Scheduler::idle(Thread &thread, unsigned cycles)
{
    ThreadContext &tc = tcOf(thread);
    system.reschedule(idleEnds[thread.cpu],
                      tc.getCpuPtr()->clockEdge(Cycles(cycles)), true);
    tc.suspend();
}

bool
Scheduler::resume(Thread &thread)
{
    if (thread.state != Thread::Ready) {
        park(thread);
        return false;
    }
    thread.state = Thread::Running;
    ThreadContext &tc = tcOf(thread);
    if (const auto registers = std::exchange(thread.initialRegisters, {})) {
        writeRegisters(tc, *registers);
    } else if (thread.resumption) {
        tc.setReg(ArmISA::int_reg::X0, *thread.resumption);
        jump(tc, thread.resumePc);
    } else {
        jump(tc, thread.resumePc - abi::InstructionBytes);
    }
    return true;
}

void
Scheduler::wake(Thread &thread, Wait::Outcome resumption)
{
    if (deadlines[thread.cpu].scheduled())
        system.deschedule(deadlines[thread.cpu]);
    thread.state = Thread::Ready;
    thread.resumption = resumption;
    tcOf(thread).activate();
}

void
Scheduler::start(Thread &thread, const Registers &registers)
{
    thread.initialRegisters = registers;
    wake(thread, std::nullopt);
}

} // namespace gem5::mte
