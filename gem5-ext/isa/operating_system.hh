#pragma once

#include <optional>

#include "base/types.hh"
#include "model/arch/tag_memory.hh"
#include "sim/faults.hh"

namespace gem5::mte
{

namespace model = ::mtesim::model;

enum class Intent : std::uint8_t
{
    Read,
    Write,
    Execute,
};

/** What a page table says of one page. */
struct Page
{
    Addr frame;
    bool readable, writable, executable, tagged;

    bool permits(Intent intent) const
    {
        return intent == Intent::Read    ? readable
               : intent == Intent::Write ? writable
                                         : executable;
    }
};

/** A reason, other than a system call, for a thread to enter the kernel. */
struct Exception
{
    enum Kind : std::uint8_t
    {
        PageFault,
        TagCheck,
        Alignment,
        SpAlignment,
        PcAlignment,
        Undefined,
        Breakpoint,
        Interrupt,
    };

    Kind kind;
    /** For the first three: the byte at fault, with the access's tag. */
    model::Pointer pointer{};
    Intent intent = Intent::Read;
    /** For a tag check. */
    model::Tag memoryTag{};
};

/** All that the instructions and the cores need from an operating system. */
class OperatingSystem
{
  public:
    virtual ~OperatingSystem() = default;

    virtual std::optional<Page> page(ThreadContext *tc, Addr vaddr) const = 0;

    /** The thread's PC is that of the instruction, which has had no effect. */
    virtual void takeException(ThreadContext *tc, const Exception &cause) = 0;

    /** An access has just been performed in spite of a mismatch. */
    virtual void noteAsyncFault(ThreadContext *tc, Addr pc,
                                const model::Mismatch &mismatch) = 0;
};

/** Carries an exception through gem5's cores to the operating system. */
class GuestFault : public FaultBase
{
  public:
    GuestFault(OperatingSystem &os, const Exception &cause)
        : os(os), cause(cause)
    {}

    FaultName name() const override { return "guest exception"; }

    void invoke(ThreadContext *tc, const StaticInstPtr &) override
    {
        os.takeException(tc, cause);
    }

  private:
    OperatingSystem &os;
    const Exception cause;
};

} // namespace gem5::mte
