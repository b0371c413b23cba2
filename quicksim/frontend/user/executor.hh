#pragma once

#include <set>
#include <string>

#include "model/arch/tag_checker.hh"
#include "model/checks/check_costs.hh"
#include "model/linux/kernel_costs.hh"
#include "quicksim/frontend/job.hh"
#include "quicksim/frontend/regions.hh"
#include "quicksim/frontend/user/linux/kernel.hh"
#include "quicksim/frontend/user/sampler.hh"

namespace mtesim::quick
{

/**
 * Follows the program as QEMU runs it. QEMU calls the executor before an
 * instruction executes, which is when tags are checked. The next call shows
 * that the instruction has completed. The executor then retires the
 * instruction: tags are written, and the thread's core is given the
 * instruction to time.
 *
 * In a sampled run, the instruction goes to a Sampler instead.
 *
 * executor.cc has the path of an ordinary instruction. The rarer paths are in
 * special_instructions.cc, vector_accesses.cc, interruptions.cc and
 * reporting.cc.
 */
class Executor
{
  public:
    explicit Executor(const Job &job);
    virtual ~Executor() = default;

    /** QEMU's events. A block's first instruction gets only blockStarts. */
    void blockStarts(const Site &first);
    void instructionStarts(const Site &site);
    void systemCallStarts();
    void systemCallEnds(std::int64_t result);
    /** The emulator is ending the process, as it does for a fatal signal. */
    void programDies();

  protected:
    /** Retire what is left of the block that the thread was followed in. */
    void leaveBlock(Thread &thread, Addr successor);
    void followBlock(Thread &thread, const Site &first);
    /** The slow start of a block: after a signal, a system call or a fixup. */
    void resume(Thread &thread, Addr pc);
    void yieldTurn(Thread &thread);
    /** Begin one instruction of a block that is not followed. */
    void beginUnchecked(Thread &thread, const Site &site);
    bool isPermitted(const Access &access);

    model::TagChecker checkerOf(const Thread &thread)
    {
        return {context.tags, context.countersOf(thread.cpu)};
    }

    /** Learn how far a dying thread got. */
    virtual void catchUpWith(Thread &) {}

    Job job;
    Context context;
    Processor processor;
    Kernel kernel;
    TimingMeter timer;
    /** Null unless the run is sampled. */
    const std::unique_ptr<Sampler> sampler;
    Regions regions;
    /** Keys for the report, which have no value. */
    std::set<std::string> flags;

  private:
    void idle(const Thread &thread, unsigned cycles);
    void enterBlock(Thread &thread, const Site &first);

    void begin(Thread &thread, const Site &site);
    /** The short path. @return False if the access needs the general one. */
    bool beginOrdinaryAccess(Thread &thread, const Site &site);
    void beginGeneral(Thread &thread, const Site &site);
    /** Warm for earlier accesses while the host fetches for this one. */
    void overlapWarming(const Access &access);
    void beginAccess(Thread &thread, const Site &site,
                     const MemoryOperand &operand, bool checked);
    void checkAccess(Thread &thread, const MemoryOperand &operand);
    void beginSpecial(Thread &thread, const Site &site);

    /** Retire the thread's instructions before `end`, which has not run. */
    void retireUpTo(Thread &thread, const Site *end);
    /** The short path. @return False if retireUpTo() is needed instead. */
    bool retireOrdinary(Thread &thread, const Site *end);
    void retireBranch(Thread &thread, Addr successor);

    /** Retire the next instruction. `successor` is the PC that followed. */
    void retire(Thread &thread, Addr successor);
    /** Count a tagged access, write its tags, and note an async fault. */
    void retireTags(Thread &thread, Addr pc);
    void noteAsyncFault(Thread &thread, Addr pc,
                        const model::Mismatch &mismatch);
    void retireAccess(Thread &thread, const Step &step);

    /** SVE's loads and stores. */
    void beginVector(Thread &thread, const Instruction &inst,
                     const model::VectorAccess &vector);
    /** Whether a lane of a first-fault load is free of every fault. */
    bool loadsWithoutFault(const Thread &thread, Access &access);
    void retireVector(Thread &thread, const Step &step);

    void report(const Stop &stop);

    const model::CheckCosts costs;
    const model::KernelCosts kernelCosts;
};

} // namespace mtesim::quick
