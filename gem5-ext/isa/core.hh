#pragma once

#include <functional>

#include "cpu/base.hh"
#include "cpu/exec_context.hh"
#include "isa/debug_flags.hh"
#include "isa/mte_system.hh"
#include "model/arch/tag_checker.hh"

namespace gem5::mte
{

/** An access that an instruction is about to make. */
struct PendingAccess
{
    model::Access access;
    Request::Flags flags;
    /** Makes the access at its untagged address, as gem5 would have. */
    std::function<Fault()> perform;
};

/**
 * What an instruction needs from the core that runs it. This base suits a core
 * that never speculates: an access is checked and retired as it is made.
 */
class Core
{
  public:
    Core(MteSystem &mte, const BaseCPUParams &params);
    virtual ~Core() = default;

    /** Make or refuse an access. */
    virtual Fault access(ExecContext &xc, PendingAccess &pending);

    /** The requests that gem5 makes from now on are for this pointer. */
    void usePointer(model::Pointer pointer) const
    {
        addressing.pointerTag = pointer.tag();
    }

    /** Whether the core can run DMB ST as a StoreFence, not a full barrier. */
    virtual bool takesStoreFences() const { return false; }

    /** The result of the tag load that `xc` has made. */
    virtual model::LineTags loadedTags(ExecContext &xc);

    /** The entropy for the IRG that `xc` is executing. */
    virtual std::uint64_t entropy(ExecContext &xc);

    /**
     * Translate an access, filling in its pieces.
     * @return Any alignment or page fault, which precedes a tag check.
     */
    std::optional<Exception> place(ThreadContext *tc, model::Access &access,
                                   Request::Flags flags) const;

    /** The fault, if any, of an access that is next to retire. */
    Fault verify(const model::Access &access) const;

    void retire(ExecContext &xc, const model::Access &access);

    /** An instruction has retired. */
    void countInstruction()
    {
        if (addressing.controls)
            mte.os().noteInstruction(id);
        mte.countInstruction();
    }

    model::ThreadState &thread() const { return context.mte; }

    /** The state that decides whether and how an access is checked. */
    model::ThreadState stateFor(const model::Access &access) const
    {
        if (!addressing.controls)
            return thread();
        model::ThreadState state =
            addressing.controls->stateFor(access.pointer, access.unprivileged);
        state.checksOverridden |= thread().checksOverridden;
        return state;
    }

    bool inKernel() const
    {
        return addressing.controls && addressing.controls->level > 0;
    }

    bool isDevice(const model::Access &access) const
    {
        return mte.isDevice(access.pieces[0].paddr);
    }

    bool interrupted() const { return context.interrupted; }

    MteSystem &mte;
    const int id;

  protected:
    const DebugTrace modelTrace;

  private:
    /** For DPRINTF. */
    const std::string &name() const { return cpuName; }

    MteSystem::Context &context;
    MteSystem::Addressing &addressing;
    const std::string cpuName;
    model::TagChecker checker;
    model::LineTags lastLoadedTags = 0;
};

} // namespace gem5::mte
