#pragma once

#include <functional>
#include <list>
#include <memory>

#include "compat/minor_queue.hh"
#include "compat/minor_scoreboard.hh"
#include "cpu/minor/exec_context.hh"
#include "cpu/minor/pipeline.hh"
#include "params/BaseMinorCPU.hh"

namespace gem5::mte
{

/**
 * The stages of gem5's Minor pipeline, to be run a step at a time. Minor has
 * no probes and constructs its stages itself, so this class reaches into their
 * protected members. Assumes one hardware thread, which Core checks.
 */
class MinorStages
{
  public:
    using Inst = minor::MinorDynInstPtr;

    /** `cycle` replaces the pipeline's own evaluate(). */
    MinorStages(gem5::MinorCPU &cpu, const BaseMinorCPUParams &params,
                std::function<void()> cycle);

    /** Pass Decode's output to Execute's input buffer. */
    void beginCycle();
    /** Run fetch and decode, and stop the clock unless a stage is active. */
    void endCycle();
    /** Keep the clock running in the next cycle. */
    void wake() { cpu.wakeupOnEvent(minor::Pipeline::ExecuteStageId); }
    void stopClock() { pipeline.stop(); }
    /** After a drain. Unlike Minor's own, this leaves a sleeping thread
     * asleep. */
    void resume();
    bool empty() const;

    /** The next instruction to issue, or null. Discards squashed ones. */
    Inst next();
    /** Issue next(), if its operands and a functional unit are ready. */
    bool issue(const Inst &inst);
    /** The latency of an issued instruction that makes no memory access. */
    Cycles latencyOf(const Inst &inst) const;
    /** An instruction has executed: resolve its branch and advance the PC. */
    void executed(const Inst &inst);
    /** An instruction's fault has been invoked: fetch from the new PC. */
    void faulted(const Inst &inst);

    /** Start fetching again, from the thread's PC. */
    void restart() { redirect(minor::BranchData::Interrupt); }
    void halt() { redirect(minor::BranchData::HaltFetch); }
    /** Whether fetch has been redirected in this cycle. */
    bool redirected() const { return branch().isStreamChange(); }

    /** Assumes that making a context sets the thread's PC to the
     * instruction's. */
    minor::ExecContext contextOf(const Inst &inst)
    {
        return {cpu, thread, execute, inst};
    }

    gem5::MinorCPU &cpu;
    SimpleThread &thread;

  private:
    minor::BranchData &branch() const;
    void redirect(minor::BranchData::Reason reason,
                  const Inst &cause = minor::MinorDynInst::bubble());
    minor::FUPipeline *unitOf(const Inst &inst) const;
    void leave(const Inst &inst);
    void fetch();
    void abandonStaleLines();

    minor::Pipeline &pipeline;
    minor::Execute &execute;
    minor::Scoreboard &board;
    /** Wrong-path instruction fetches, kept until the cache answers them. */
    std::list<std::unique_ptr<Packet::SenderState>> abandoned;

  public:
    const MinorQueue queue;
    const MinorScoreboard scoreboard;
};

} // namespace gem5::mte
