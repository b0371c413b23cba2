#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "model/arch/check_controls.hh"
#include "model/arch/tlb_invalidation.hh"
#include "model/checks/check_costs.hh"
#include "model/system/findings.hh"
#include "quicksim/frontend/regions.hh"
#include "quicksim/frontend/register_cache.hh"
#include "quicksim/frontend/system/emulator.hh"
#include "quicksim/frontend/system/gauge.hh"
#include "quicksim/frontend/system/memory_view.hh"

namespace mtesim::quick::system
{

/** What the executor needs of the simulation around it. */
class Surroundings
{
  public:
    virtual ~Surroundings() = default;

    virtual void hostCall(unsigned cpu) = 0;
    /** MSR SP_EL0 is about to run, with the value of register `source`. */
    virtual void userSpWritten(unsigned cpu, unsigned source) = 0;
    virtual unsigned processOn(unsigned cpu) const = 0;
    /** A turn is over. The run may end here. */
    virtual void turnEnds() = 0;
    /** --max-insts has ended a program that has no markers. */
    virtual void limitReached() = 0;
};

/**
 * Follows every CPU of a booted guest, in user mode and in the kernel. The
 * emulator calls the executor before an instruction executes. The next call
 * from that CPU shows whether the instruction completed, and if it did, the
 * CPU's core is given the instruction to time.
 *
 * The emulator checks tags and raises faults. The executor works out from the
 * same registers and page tables which accesses the core spends time checking.
 */
class Executor
{
  public:
    Executor(Context &context, Processor &processor,
             const model::GuestRam &ram, Surroundings &surroundings);

    /** A block's first instruction gets only blockStarts. */
    void blockStarts(unsigned cpu, const Site &first);
    void instructionStarts(unsigned cpu, const Site &site);

    MemoryView memory;
    Ledger ledger;
    Turns turns;
    Gauge gauge;
    Regions regions;
    model::CodePages codePages;
    std::optional<model::UserFault> lastFault;

  private:
    /** What changes in a core when a barrier that `notifies` commits. */
    struct Effect
    {
        Account *account;
        std::optional<model::PageTables> tables{};
        std::optional<model::TlbInvalidation> invalidation{};
    };

    struct Cpu
    {
        unsigned id = 0;
        RegisterCache<emulator::reg> registers;
        TranslationCache addresses;
        model::CheckControls controls;
        Addr vectors = 0;
        /** Whether PSTATE, or the system registers, must be read again. */
        bool pstateStale = true, controlsStale = true;
        /** Whose instructions the CPU executes. */
        Account *account = nullptr;
        /** Of the instructions that the core has yet to commit. */
        std::deque<Effect> effects;

        /** The first site not yet retired, and the last site seen to start. */
        const Site *next = nullptr, *begun = nullptr;
        /** What to add to a site's PC for its address, and for its physical
         * one. The emulator shares a block between the mappings of a frame. */
        Addr pcOffset = 0, codeOffset = 0;
        /** The PC of a block that has been left to the next turn. */
        std::optional<Addr> postponed;

        /** The access of `begun`, and how it is checked. */
        Access access;
        model::Reporting handling{};
        bool placed = false, checked = false;
        /** The operand of `begun`, if that is a TLBI. */
        std::uint64_t operand = 0;
    };

    void readState(Cpu &cpu);
    void leaveBlock(Cpu &cpu, Addr pc);
    /** Retire what ran of the last block, after which `resumes` was next. */
    void finishBlock(Cpu &cpu, Addr resumes);
    void enterException(Cpu &cpu, Addr pc);
    void noteAsyncFault(Cpu &cpu);
    void noteUserFault(Cpu &cpu, Addr pc, model::Syndrome syndrome);
    /** The physical address of an instruction, or 0 if it is unmapped. */
    Addr codeAt(Cpu &cpu, Addr pc);
    void awaitTurn(Cpu &cpu, Addr pc);
    void enterBlock(Cpu &cpu, const Site &first, Addr pc);

    void begin(Cpu &cpu, const Site &site);
    void decideCheck(Cpu &cpu, const MemoryOperand &operand);
    void beginSpecial(Cpu &cpu, const Site &site);

    /** Retire the instructions before `end`, which has not run. */
    void retireUpTo(Cpu &cpu, const Site *end);
    void retireSingly(Cpu &cpu, const Site *end);
    static Step stepOf(const Cpu &cpu, const Site &site, Addr successor);
    /** Retire the next instruction. `successor` is the PC that followed. */
    void retire(Cpu &cpu, Addr successor);
    void retireAccess(Cpu &cpu, const Step &step);
    void retireNotifying(Cpu &cpu, const Step &step);
    /** Have the core time a barrier, and make its effect as it commits. */
    void notify(Cpu &cpu, const Step &step, const Effect &effect);
    void apply(unsigned core, const Effect &effect);
    Account &accountOf(const Cpu &cpu);

    Processor &processor;
    Surroundings &surroundings;
    const model::CheckCosts costs;
    const std::string tcma1;
    std::vector<Cpu> cpus;
};

} // namespace mtesim::quick::system
