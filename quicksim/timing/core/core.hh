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

    unsigned backlog() const { return unadded->serial - undispatched->serial; }
    /** Whether dispatch could run out of instructions in the next cycle. */
    bool hungry() const { return backlog() <= width; }
    bool empty() const { return oldest == unadded; }
    std::uint64_t added() const { return unadded->serial - 1; }
    std::uint64_t committed() const { return oldest->serial - 1; }
    bool storesDrained() const { return memory.stores.drained(); }

    /** Add the next instruction, which must have no memory operand. */
    [[gnu::always_inline]] void add(const Step &step,
                                    bool mispredicted = false)
    {
        Op &op = *unadded;
        op.step = step;
        op.mispredicted = mispredicted;
        unadded = op.next;
        unadded->serial = op.serial + 1;
    }

    /** Add a memory instruction, and any base register update that it has. */
    [[gnu::always_inline]] void add(const Step &step, const Access &access,
                                    model::Reporting handling)
    {
        const Instruction &inst = *step.inst;
        Transfer &transfer = inst.work <= Work::Prefetch
                                 ? memory.loads[memory.loads.add()]
                                 : memory.stores[memory.stores.add()];
        transfer.access = access;
        transfer.access.vectorData = inst.vectorData;
        transfer.inst = &inst;
        transfer.pc = step.pc;
        transfer.seqNum = unadded->serial;
        transfer.handling = handling;
        transfer.translated = Never;
        unadded->transfer = &transfer;
        add(step);
        if (inst.sequel)
            add({inst.sequel, step.pc, step.code, step.next});
    }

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
        /** The next entry of the ring, which is cheaper than to index it. */
        Op *next;
        Serial serial;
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

    template <bool InOrder>
    void runCycle(Cycle now);
    template <bool InOrder>
    void runWhileFed();
    template <bool InOrder>
    void dispatch(Cycle now);
    /**
     * On an in-order core, whether an instruction must wait for an older
     * store's TLB miss, or for a load that has yet to write the same register.
     */
    bool awaitsMiss(const Instruction &inst);
    /** When an instruction's operands are ready, and at least `earliest`. */
    Cycle operandsReady(const Instruction &inst, Cycle earliest) const;
    /**
     * Enter an operation whose form is not General, if its operands' times are
     * known. Most are such, and need nothing of the lists of waiters.
     */
    template <bool InOrder>
    bool enterKnown(Op &op, const Instruction &inst, Cycle now);
    void enter(Op &op, const Instruction &inst, Cycle now);
    /** Issue an operation that has just entered, unless it has to wait. */
    void issueEntered(Op &op, const Instruction &inst, Work work);
    void setResults(Op &op, const Instruction &inst, Cycle done);
    void enterLoad(Op &op, Work work);
    void enterStore(Op &op);
    void dependOnRegister(Op &op, Reg reg, bool for_address);
    void dependOnOperation(Op &op, Serial producer);
    void await(Op &op, Op &producer, bool for_address);

    /** @return When the result will be ready, or Never if memory is to say. */
    Cycle issue(Op &op, Work work, Cycle earliest);
    void complete(Op &op, Cycle done);
    /** Tell the stages that wait for an operation when its result is ready. */
    void wakeStages(const Op &op, Cycle done);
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
    bool mayCommit(const Op &op, Cycle now);
    bool checksAllowCommit(const Op &op, Cycle now);
    Cycle irgAtHead(const Op &op);
    void retire(const Instruction &inst, Cycle now);
    void retireBarrier(const Instruction &inst, Cycle now);

    Context &context;
    const unsigned id;
    const unsigned width, robEntries, queueEntries;
    const bool inOrder, profiled;

    IssueCalendar calendar;
    Activity activity;
    FrontEnd frontEnd;
    LoadStoreUnit memory;

    /** The ROB is from `oldest` to `undispatched`. Serial 0 means none. */
    Ring<Op> ops;
    Op *oldest = &ops[1], *undispatched = oldest, *unadded = oldest;
    Serial lastAcquire = 0;
    Ring<Link> links;
    Serial linksUsed = 0;

    /** When each register is ready, and its producer if that is unknown. */
    std::array<Cycle, NoResult + 1> readyAt{};
    std::array<Op *, NoResult + 1> writerOf{};

    unsigned queued = 0;
    Resources free;
    /** On an in-order core, when the previous operation has issued. */
    Cycle nextDispatch = 0;
    /** On an in-order core, the last store, if it missed in the TLB. */
    const Transfer *untranslated = nullptr;
    /** Dispatch lacks a resource, and need not look until one is freed. */
    bool blocked = false;
    /** Nothing can commit before this. */
    Cycle nextCommit = Never;

    /** Whether an operation that executes at the head of the ROB has begun. */
    bool headStarted = false;
};

} // namespace mtesim::quick
