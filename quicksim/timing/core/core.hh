#pragma once

#include <array>

#include "model/checks/access_rates.hh"
#include "model/checks/tag_op_rates.hh"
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
    /** Whether the next cycle could run out of instructions. */
    bool hungry() const { return backlog() <= width; }
    bool empty() const { return oldest == added; }
    bool storesDrained() const { return memory.stores.drained(); }

    /** Add the next instruction, which must have no memory operand. */
    [[gnu::always_inline]] void add(const Step &step)
    {
        ops[added++].step = step;
    }

    /** This may add a second operation, such as the update of a base register.
     */
    void add(const Step &step, const Access &access,
             model::Reporting handling);

    /** Have it run in the coming cycle, as it must after being added to. */
    void wake() { activity.nextCycle(); }
    /** When it next has anything to do, unless memory wakes it sooner. */
    Cycle nextActive() const { return activity.next(); }

    /** Run the clock's current cycle. */
    void tick();

    /** Run the clock as well, as a core that is alone can, and more quickly.
     */
    void runUntilHungry();

  private:
    struct Op;

    /** An entry in the list of those that wait to learn a result's time. */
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
        /** When its operands are ready, as far as is known; then its issue. */
        Cycle ready;
        /** When its result is. */
        Cycle done;
        /** As `ready`, for a store's address, which its data cannot delay. */
        Cycle addressReady;
        /** How many times are still unknown: of all, and of the address's. */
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
    /** Tell a list of waiters when the result will be ready. */
    void announce(const Link *link, Cycle done);
    void passIssued() { queued -= calendar.pass(context.clock.now()); }

    void commitAt(Cycle cycle)
    {
        nextCommit = cycle;
        activity.at(cycle);
    }

    void commit(Cycle now);
    void startAtHead(Op &op);
    /** Whether its line, its check and the rates let it commit now. */
    bool passesGate(const Op &op);
    Cycle turnOf(const Op &op);
    void retire(const Instruction &inst);

    Context &context;
    const unsigned id;
    const unsigned width, robEntries, queueEntries;
    const bool inOrder;

    IssueCalendar calendar;
    Activity activity;
    FrontEnd frontEnd;
    LoadStoreUnit memory;
    model::TagOpRates tagOps;
    model::AccessRates rates;

    /** The reorder buffer is from `oldest` to `dispatched`. 0 is no operation.
     */
    Ring<Op> ops;
    Serial oldest = 1, dispatched = 1, added = 1;
    Serial lastAcquire = 0;
    Ring<Link> links;
    Serial linksUsed = 0;

    /** When each register's value is ready, and if not known, who writes it.
     */
    std::array<Cycle, RegCount> readyAt{};
    std::array<Op *, RegCount> writerOf{};

    unsigned queued = 0, freeIntegers, freeVectors;
    /** In order: when the operation before has issued. */
    Cycle nextDispatch = 0;
    Shortage waitsFor = Shortage::None;
    /** Nothing can commit before this. */
    Cycle nextCommit = Never;

    /** For the oldest: whether it has been started, and its commit's times. */
    bool headStarted = false;
    Cycle headCouldCommit = Never, headMayCommit = Never;
};

} // namespace mtesim::quick
