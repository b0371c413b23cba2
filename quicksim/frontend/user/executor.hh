#pragma once

#include "model/arch/tag_checker.hh"
#include "model/checks/check_costs.hh"
#include "model/linux/kernel_costs.hh"
#include "quicksim/frontend/user/job.hh"
#include "quicksim/frontend/user/linux/kernel.hh"

namespace mtesim::quick
{

/**
 * Follows the program as the emulator runs it. It sees an instruction before
 * it executes, checks its tags, and learns at the next event that it has
 * completed. Then it retires it: to the model, and to the thread's core.
 */
class Executor
{
  public:
    explicit Executor(const char *job_folder);

    /** The emulator's events. The first stands for the second as well. */
    void blockStarts(const Site &first);
    void instructionStarts(const Site &site);
    void systemCallStarts();
    void systemCallEnds(std::int64_t result);
    /** The emulator is ending the process, as it does for a fatal signal. */
    void programDies();

  private:
    /** Pick up after anything but a branch that went where it was meant to. */
    void resume(Thread &thread, Addr pc);
    void idle(const Thread &thread, unsigned cycles);
    void makeWay(Thread &thread);
    void enterBlock(Thread &thread, const Site &first);

    void begin(Thread &thread, const Site &site);
    /** Begin one that follows a fault, and will be undone. */
    void beginDoomed(Thread &thread, const Site &site);
    void beginAccess(Thread &thread, const Site &site,
                     const MemoryOperand &operand);
    void checkAccess(Thread &thread, const MemoryOperand &operand);
    void beginSpecial(Thread &thread, const Site &site);

    /** Retire the thread's instructions up to this one, which has not run. */
    void retireUpTo(Thread &thread, const Site *end);

    /** Retire the next, which was followed by the one at `successor`. */
    void retire(Thread &thread, Addr successor);
    void retireAccess(Thread &thread, const Step &step);

    void report(const Ending &ending);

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
