#pragma once

#include <array>

#include "quicksim/timing/core/front_end.hh"
#include "quicksim/timing/core/issue_calendar.hh"
#include "quicksim/timing/core/load_store_unit.hh"

namespace mtesim::quick
{

/**
 * Times a stream of instructions that have already been executed: dispatch in
 * order, issue out of order (or in order), and commit in order.
 */
class Core
{
  public:
    /** How many operations may wait to be dispatched. */
    static constexpr unsigned Backlog = 256;

    Core(Context &context, Hierarchy &hierarchy, unsigned id);

    unsigned backlog() const { return added - dispatched; }
    /** Whether dispatch could run out of instructions in the next cycle. */
    bool hungry() const { return backlog() <= width; }
    bool empty() const { return oldest == added; }
    bool storesDrained() const { return memory.stores.drained(); }

    /** Add the next instruction, which must have no memory operand. */
    [[gnu::always_inline]] void add(const Step &step,
                                    bool mispredicted = false)
    {
        ops[added].mispredicted = mispredicted;
        ops[added++].step = step;
    }

    /** Add a memory instruction, and any base register update that it has. */
    void add(const Step &step, const Access &access,
             model::Reporting handling);

    /** Run the core in the next cycle. Call this after adding instructions. */
    void wake() { activity.nextCycle(); }
    /** The core's next active cycle, unless memory wakes it sooner. */
    Cycle nextActive() const { return activity.next(); }

    /** Run the clock's current cycle. */
    void tick();

    /** A faster loop for a single core, which advances the clock itself. */
    void runUntilHungry();

  private:
    struct Op;

    /** An entry in a producer's list of consumers that await its latency. */
    struct Link
    {
        Op *waiter;
        Link *next;
        bool forAddress;
    };

    struct Op
    {
        Step step;
        Transfer *transfer;
        /** When the known operands are ready; after issue, the issue cycle. */
        Cycle ready;
        /** When the result is ready, or Never if that is not yet known. */
        Cycle done;
        /** As `ready`, but for a store's address operands alone. */
        Cycle addressReady;
        /** The operands whose ready time is unknown: all, and the address's.
         */
        std::uint16_t unknown, unknownInAddress;
        bool mispredicted;
        Link *firstWaiter, **endOfWaiters;
    };

    /** What has stopped dispatch, so that it need not look every cycle. */
    enum class Shortage : std::uint8_t
    {
        None,
        FreedByCommit,
        StoreQueue,
    };

    void runCycle();
    void dispatch(Cycle now);
    Shortage shortageFor(const Instruction &inst) const;
    bool operandsReady(const Instruction &inst) const;
    void enter(Op &op, const Instruction &inst, Cycle now);
    void enterMemory(Op &op, const Instruction &inst);
    void dependOnRegister(Op &op, Reg reg, bool for_address);
    void dependOnOperation(Op &op, Serial producer);
    void await(Op &op, Op &producer, bool for_address);

    void issue(Op &op, Work work);
    void complete(Op &op, Cycle done);
    /** Tell a producer's consumers when its result will be ready. */
    void wakeConsumers(const Link *link, Cycle done);
    void passIssued() { queued -= calendar.pass(context.clock.now()); }

    void commitAt(Cycle cycle)
    {
        nextCommit = cycle;
        activity.at(cycle);
    }

    void commit(Cycle now);
    void startAtHead(Op &op);
    /** Whether CheckUnit lets the oldest operation commit in this cycle. */
    bool mayCommit(const Op &op);
    Cycle irgAtHead(const Op &op);
    void retire(const Instruction &inst);

    Context &context;
    const unsigned id;
    const unsigned width, robEntries, queueEntries;
    const bool inOrder;

    IssueCalendar calendar;
    Activity activity;
    FrontEnd frontEnd;
    LoadStoreUnit memory;

    /** The ROB is from `oldest` to `dispatched`. Serial 0 means none. */
    Ring<Op> ops;
    Serial oldest = 1, dispatched = 1, added = 1;
    Serial lastAcquire = 0;
    Ring<Link> links;
    Serial linksUsed = 0;

    /** When each register is ready, and its producer if that is unknown. */
    std::array<Cycle, RegCount> readyAt{};
    std::array<Op *, RegCount> writerOf{};

    unsigned queued = 0, freeIntegers, freeVectors;
    /** On an in-order core, when the previous operation has issued. */
    Cycle nextDispatch = 0;
    Shortage waitsFor = Shortage::None;
    /** Nothing can commit before this. */
    Cycle nextCommit = Never;

    /** Whether an operation that executes at the head of the ROB has begun. */
    bool headStarted = false;
};

} // namespace mtesim::quick
