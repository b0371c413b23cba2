#pragma once

#include "model/arch/tag_checker.hh"
#include "model/checks/check_costs.hh"
#include "model/linux/kernel_costs.hh"
#include "quicksim/frontend/user/job.hh"
#include "quicksim/frontend/user/linux/kernel.hh"

namespace mtesim::quick
{

/**
 * Follows the program as QEMU runs it. QEMU calls the executor before an
 * instruction executes, which is when tags are checked. The next call shows
 * that the instruction has completed. The executor then retires the
 * instruction: tags are written, and the thread's core is given the
 * instruction to time.
 */
class Executor
{
  public:
    explicit Executor(const char *job_folder);

    /** QEMU's events. A block's first instruction gets only blockStarts. */
    void blockStarts(const Site &first);
    void instructionStarts(const Site &site);
    void systemCallStarts();
    void systemCallEnds(std::int64_t result);
    /** The emulator is ending the process, as it does for a fatal signal. */
    void programDies();

  private:
    /** The slow start of a block: after a signal, a system call or a fixup. */
    void resume(Thread &thread, Addr pc);
    void idle(const Thread &thread, unsigned cycles);
    void yieldTurn(Thread &thread);
    void enterBlock(Thread &thread, const Site &first);

    void begin(Thread &thread, const Site &site);
    /** Begin an instruction that follows a fault and will be rolled back. */
    void beginAfterFault(Thread &thread, const Site &site);
    void beginAccess(Thread &thread, const Site &site,
                     const MemoryOperand &operand);
    void checkAccess(Thread &thread, const MemoryOperand &operand);
    void beginSpecial(Thread &thread, const Site &site);

    /** Retire the thread's instructions before `end`, which has not run. */
    void retireUpTo(Thread &thread, const Site *end);

    /** Retire the next instruction. `successor` is the PC that followed. */
    void retire(Thread &thread, Addr successor);
    void retireAccess(Thread &thread, const Step &step);

    void report(const Stop &stop);

    Job job;
    Context context;
    Processor processor;
    Kernel kernel;
    Regions regions;
    model::TagChecker checker;
    const model::CheckCosts costs;
    const model::KernelCosts kernelCosts;
};

} // namespace mtesim::quick
