#pragma once

#include <functional>
#include <list>
#include <memory>

#include "cpu/minor/exec_context.hh"
#include "cpu/minor/pipeline.hh"

namespace gem5::mte
{

/**
 * The stages of gem5's Minor pipeline, to be run a step at a time. Minor has
 * no probes and builds its stages itself, so this is where we reach inside.
 */
class MinorStages
{
  public:
    using Inst = minor::MinorDynInstPtr;
    using Transfer = minor::LSQ::LSQRequest;

    /** `cycle` takes the place of the pipeline's own evaluation. */
    MinorStages(gem5::MinorCPU &cpu, minor::Pipeline &pipeline,
                std::function<void()> cycle);

    /** Take what decode has sent. */
    void beginCycle();
    /** Run fetch and decode. The clock then stops, unless they are active. */
    void endCycle();
    /** Have the clock run in the next cycle. */
    void wake() { cpu.wakeupOnEvent(minor::Pipeline::ExecuteStageId); }
    bool empty() const;

    /** The next instruction to issue, if it has been decoded. */
    Inst next();
    /** Issue that one, if its operands and a unit are ready. */
    bool issue(const Inst &inst);
    /** For an instruction that has issued and makes no access. */
    Cycles latencyOf(const Inst &inst) const;
    /** It has had its effect: go on to the instruction that follows it. */
    void executed(const Inst &inst);
    /** It has raised a fault, which has been taken. */
    void faulted(const Inst &inst);

    /** Start fetching again, from the thread's PC. */
    void restart() { redirect(minor::BranchData::Interrupt); }
    void halt() { redirect(minor::BranchData::HaltFetch); }
    /** Whether fetch has been redirected in this cycle. */
    bool redirected() const { return branch().isStreamChange(); }

    /** Try to send on the access that is waiting in the load/store queue. */
    void stepRequest();

    /** Making one sets the thread's PC to the instruction's. */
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
    /** Minor takes lines in order, so one on a wrong path that missed would
     * hold up the rest. */
    void abandonStaleLines();

    minor::Pipeline &pipeline;
    minor::Execute &execute;
    /** Fetches that are no longer wanted, until they are answered. */
    std::list<std::unique_ptr<Packet::SenderState>> abandoned;

  public:
    minor::LSQ &lsq;
    minor::Scoreboard &scoreboard;
};

} // namespace gem5::mte
