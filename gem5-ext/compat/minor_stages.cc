#include "compat/minor_stages.hh"

#include <algorithm>
#include <utility>

namespace gem5::mte
{

namespace
{

static_assert(minor::Pipeline::Num_StageId == 5,
              "mtesim steps each of Minor's stages, and knows of only four.");

// A subclass may take pointers to protected members, and these pointers then
// work on any object of the base class.

struct CpuView : gem5::MinorCPU
{
    static constexpr auto Stages = &CpuView::pipeline;
};

struct PipelineView : minor::Pipeline
{
    static constexpr auto Clock = &PipelineView::event;
    static constexpr auto Running = &PipelineView::running;
    static constexpr auto TickCycles = &PipelineView::tickCycles;
    static constexpr auto Fetch1 = &PipelineView::fetch1;
    static constexpr auto Fetch2 = &PipelineView::fetch2;
    static constexpr auto Decode = &PipelineView::decode;
    static constexpr auto Execute = &PipelineView::execute;
    static constexpr auto Lines = &PipelineView::f1ToF2;
    static constexpr auto Predictions = &PipelineView::f2ToF1;
    static constexpr auto Instructions = &PipelineView::f2ToD;
    static constexpr auto Microops = &PipelineView::dToE;
    static constexpr auto Branches = &PipelineView::eToF1;
};

struct FetchView : minor::Fetch1
{
    using Line = FetchRequest;
    static constexpr auto Unsent = &FetchView::requests;
    static constexpr auto Sent = &FetchView::transfers;
    static constexpr auto SendOne = &FetchView::stepQueues;
    static constexpr auto Limit = &FetchView::fetchLimit;
    static constexpr auto Branch = &FetchView::inp;
    static constexpr auto Prediction = &FetchView::prediction;
    static constexpr auto Threads = &FetchView::fetchInfo;
};

struct ExecuteView : minor::Execute
{
    static constexpr auto Input = &ExecuteView::inp;
    static constexpr auto Output = &ExecuteView::out;
    static constexpr auto Threads = &ExecuteView::executeInfo;
    static constexpr auto Scoreboards = &ExecuteView::scoreboard;
    static constexpr auto Units = &ExecuteView::funcUnits;
    static constexpr auto Issue = &ExecuteView::issue;
    static constexpr auto PopInput = &ExecuteView::popInput;
    static constexpr auto Account = &ExecuteView::doInstCommitAccounting;
    static constexpr auto Resolve = &ExecuteView::tryToBranch;
    static constexpr auto Redirect = &ExecuteView::updateBranchData;
};

auto &
stateOf(minor::Execute &execute)
{
    return (execute.*ExecuteView::Threads).front();
}

} // namespace

MinorStages::MinorStages(gem5::MinorCPU &cpu, const BaseMinorCPUParams &params,
                         std::function<void()> cycle)
    : cpu(cpu), thread(*cpu.threads.front()),
      pipeline(*(cpu.*CpuView::Stages)),
      execute(pipeline.*PipelineView::Execute),
      board((execute.*ExecuteView::Scoreboards).front()),
      queue(execute.getLSQ()), scoreboard(board)
{
    fatal_if(params.executeIssueLimit != 1 ||
                 params.executeLSQMaxStoreBufferStoresPerCycle != 1,
             "%s steps its issue and its store buffer one at a time.",
             cpu.name());

    // Assumes that Ticked's event does only this: count, evaluate, reschedule.
    EventFunctionWrapper &clock = pipeline.*PipelineView::Clock;
    const auto tick = [this, &cpu, &clock, cycle = std::move(cycle)] {
        ++(pipeline.*PipelineView::TickCycles);
        ++cpu.baseStats.numCycles;
        cpu.tick();
        cycle();
        if (pipeline.*PipelineView::Running && !clock.scheduled())
            cpu.schedule(clock, cpu.clockEdge(Cycles(1)));
    };
    clock = EventFunctionWrapper(tick, cpu.name(), false, Event::CPU_Tick_Pri);
}

void
MinorStages::beginCycle()
{
    minor::ForwardInstData &decoded =
        *(execute.*ExecuteView::Input).outputWire;
    if (decoded.isBubble())
        return;
    execute.inputBuffer.front().setTail(decoded);
    execute.inputBuffer.front().pushTail();
}

void
MinorStages::endCycle()
{
    // Assumes that the scoreboard alone enforces latencies, so that a
    // functional unit need only accept instructions.
    for (minor::FUPipeline *unit : execute.*ExecuteView::Units) {
        if (unit->occupancy > 0)
            unit->advance();
        unit->stalled = false;
    }
    minor::MinorActivityRecorder &activity = *cpu.activityRecorder;
    if (!branch().isBubble())
        activity.activity();

    // Assumes that Pipeline::evaluate() runs the stages from last to first,
    // and then advances these five latches.
    (pipeline.*PipelineView::Decode).evaluate();
    (pipeline.*PipelineView::Fetch2).evaluate();
    fetch();
    for (const auto latch :
         {PipelineView::Instructions, PipelineView::Microops})
        (pipeline.*latch).evaluate();
    for (const auto latch :
         {PipelineView::Predictions, PipelineView::Branches})
        (pipeline.*latch).evaluate();
    (pipeline.*PipelineView::Lines).evaluate();

    activity.evaluate();
    if (!activity.active())
        pipeline.stop();
    for (int stage = 0; stage < minor::Pipeline::Num_StageId; ++stage)
        activity.deactivateStage(stage);
}

void
MinorStages::fetch()
{
    // Fetch1 sends one request a cycle and makes another, so it would never
    // catch up after a stall. Assumes that stepQueues() sends at most one.
    minor::Fetch1 &fetcher = pipeline.*PipelineView::Fetch1;
    for (unsigned n = (fetcher.*FetchView::Unsent).occupiedSpace(); n > 0; --n)
        (fetcher.*FetchView::SendOne)();
    abandonStaleLines();

    // A loop fetches the following line in every iteration. While that line
    // misses, more requests for it would block the cache. Assumes that Fetch1
    // makes no request while its limit is 0.
    const Addr next = (fetcher.*FetchView::Threads).front().fetchAddr;
    const bool repeats =
        !(fetcher.*FetchView::Branch).outputWire->isStreamChange() &&
        !(fetcher.*FetchView::Prediction).outputWire->isStreamChange() &&
        std::any_of(
            abandoned.begin(), abandoned.end(), [next](const auto &sent) {
                auto &line = static_cast<FetchView::Line &>(*sent);
                return !line.isComplete() && line.request->getVaddr() == next;
            });
    unsigned &limit = fetcher.*FetchView::Limit;
    const unsigned usual = limit;
    limit = repeats ? 0 : usual;
    fetcher.evaluate();
    limit = usual;
}

void
MinorStages::abandonStaleLines()
{
    // Fetch1 takes responses in order, so a wrong-path miss would block it.
    // Assumes that each sent request holds one reservation in Fetch2's input.
    abandoned.remove_if([](const std::unique_ptr<Packet::SenderState> &line) {
        return static_cast<FetchView::Line &>(*line).isComplete();
    });
    minor::Fetch1 &fetcher = pipeline.*PipelineView::Fetch1;
    const auto &wanted = (fetcher.*FetchView::Threads).front();
    for (auto &sent = fetcher.*FetchView::Sent; !sent.empty(); sent.pop()) {
        FetchView::Line *line = sent.front();
        if (line->id.streamSeqNum == wanted.streamSeqNum &&
            line->id.predictionSeqNum == wanted.predictionSeqNum)
            break;
        abandoned.emplace_back(line);
        (pipeline.*PipelineView::Fetch2).inputBuffer.front().freeReservation();
    }
}

void
MinorStages::resume()
{
    pipeline.resetLastStopped();
    if (!cpu.switchedOut())
        pipeline.drainResume();
}

bool
MinorStages::empty() const
{
    return abandoned.empty() && pipeline.isDrained() &&
           (pipeline.*PipelineView::Branches).empty();
}

MinorStages::Inst
MinorStages::next()
{
    auto &input = execute.inputBuffer.front();
    auto &state = stateOf(execute);
    while (!input.empty()) {
        const minor::ForwardInstData &group = input.front();
        for (; state.inputIndex < group.width(); ++state.inputIndex) {
            const Inst &inst = group.insts[state.inputIndex];
            if (inst->isBubble())
                continue;
            if (execute.instIsRightStream(inst))
                return inst;
            ++cpu.executeStats.front()->numDiscardedOps;
        }
        (execute.*ExecuteView::PopInput)(0);
    }
    return nullptr;
}

bool
MinorStages::issue(const Inst &inst)
{
    // Minor skips this test for an instruction that needs no functional unit.
    if (!board.canInstIssue(inst, nullptr, nullptr, cpu.curCycle(),
                            thread.getTC()))
        return false;
    (execute.*ExecuteView::Issue)(0);
    const auto &in_flight = *stateOf(execute).inFlightInsts;
    panic_if(in_flight.occupiedSpace() > 1,
             "mtesim assumes that Minor issues one instruction at a step.");
    return !in_flight.empty();
}

minor::FUPipeline *
MinorStages::unitOf(const Inst &inst) const
{
    return inst->isNoCostInst() ? nullptr
                                : (execute.*ExecuteView::Units)[inst->fuIndex];
}

Cycles
MinorStages::latencyOf(const Inst &inst) const
{
    minor::FUPipeline *unit = unitOf(inst);
    const MinorFUTiming *timing =
        unit ? unit->findTiming(inst->staticInst) : nullptr;
    return timing
               ? Cycles(1) + timing->extraAssumedLat + timing->extraCommitLat
               : Cycles(1);
}

void
MinorStages::executed(const Inst &inst)
{
    // The configuration gives an unpipelined operation an extra commit delay.
    // Here that delay keeps the functional unit busy instead.
    if (minor::FUPipeline *unit = unitOf(inst))
        unit->nextInsertCycle =
            cpu.curCycle() + Cycles(1) + inst->extraCommitDelay;
    leave(inst);
    (execute.*ExecuteView::Account)(inst);
    (execute.*ExecuteView::Resolve)(inst, NoFault, branch());
}

void
MinorStages::faulted(const Inst &inst)
{
    leave(inst);
    board.clearInstDests(inst, inst->isMemRef());
    redirect(minor::BranchData::UnpredictedBranch, inst);
}

void
MinorStages::leave(const Inst &inst)
{
    auto &state = stateOf(execute);
    state.lastPredictionSeqNum = inst->id.predictionSeqNum;
    state.inFlightInsts->pop();
    if (!state.inFUMemInsts->empty())
        state.inFUMemInsts->pop();
}

minor::BranchData &
MinorStages::branch() const
{
    return *(execute.*ExecuteView::Output).inputWire;
}

void
MinorStages::redirect(minor::BranchData::Reason reason, const Inst &cause)
{
    (execute.*ExecuteView::Redirect)(0, reason, cause, thread.pcState(),
                                     branch());
}

} // namespace gem5::mte
