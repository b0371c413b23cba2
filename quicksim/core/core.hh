#pragma once

#include <array>

#include "model/tag_op_rates.hh"
#include "quicksim/core/front_end.hh"
#include "quicksim/core/issue_calendar.hh"
#include "quicksim/core/load_store_unit.hh"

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

    /** This may add a second operation, which updates the base register. */
    void add(const Step &step, const Access &access,
             model::Reporting handling);

    /** Have it run in the coming cycle, as it must after being added to. */
    void wake() { activity.nextCycle(); }
    /** When it next has anything to do, unless memory wakes it sooner. */
    Cycle nextActive() const { return activity.next(); }

    /** Run the clock's current cycle. */
    void tick()
    {
        if (!activity.take())
            return;
        queued -= calendar.pass(context.clock.now());
        memory.tick();
        commit();
        dispatch();
    }

    /** Run the clock as well, as a core that is alone can, and more quickly.
     */
    void runUntilHungry();

  private:
    /** The low bits of an operation's serial number, which find it. */
    using Link = std::uint16_t;
    static constexpr Link NoLink = 0xffff, LinkMask = 0x7fff;

    struct Op
    {
        Step step;
        Transfer *transfer;
        /** When its operands are ready, as far as is known; then its issue. */
        Cycle ready;
        /** When its result is. */
        Cycle done;

        /** Those of the address come first. `resolved` have a known time. */
        std::array<Link, Instruction::MaxSources + 2> producers;
        std::uint16_t producerCount, addressProducers, resolved;
        bool needsAddress, mispredicted;

        /** The operations that wait to learn `done`, in a list. */
        Link firstWaiter, lastWaiter, nextWaiter;
    };

    void dispatch();
    bool hasRoomFor(const Instruction &inst) const;
    bool operandsReady(const Instruction &inst) const;
    /** The common case: arithmetic whose operands' times are all known. */
    bool dispatchAtOnce(Op &op, const Instruction &inst, Cycle now);
    void dispatchToWait(Op &op, const Instruction &inst, Cycle now);
    void dependOn(Op &op, Serial producer);

    /** Book it a pipe, unless it must first wait for a producer's time. */
    void schedule(Op &op, Link self);
    void issue(Op &op);
    void complete(Op &op, Cycle done);

    void commit();
    void startAtHead(Op &op);
    /** Whether MTE lets it commit now. */
    bool passesGate(const Op &op);
    void retire(const Op &op);

    Context &context;
    const unsigned width, robEntries, queueEntries;
    const bool inOrder;

    IssueCalendar calendar;
    Activity activity;
    FrontEnd frontEnd;
    LoadStoreUnit memory;
    model::TagOpRates tagOps;

    /** The reorder buffer is from `oldest` to `dispatched`. 0 is no operation.
     */
    Ring<Op> ops;
    Serial oldest = 1, dispatched = 1, added = 1;
    std::array<Serial, RegCount> writerOf{};
    Serial lastAcquire = 0;

    unsigned queued = 0, freeIntegers, freeVectors;
    /** In order: when the operation before has issued. */
    Cycle nextDispatch = 0;

    /** For the oldest: whether it has been started, and its commit's times. */
    bool headStarted = false;
    Cycle headCouldCommit = Never, headMayCommit = Never;
};

} // namespace mtesim::quick
