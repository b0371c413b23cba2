#pragma once

#include <optional>

#include "base/logging.hh"
#include "base/types.hh"
#include "cpu/static_inst_fwd.hh"
#include "mem/packet.hh"
#include "model/arch/exception.hh"
#include "model/arch/tag_memory.hh"
#include "sim/faults.hh"

namespace gem5::mte
{

namespace model = ::mtesim::model;

using model::Exception;
using model::Intent;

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

struct Encoding;

/**
 * All that the instructions and the cores need from an operating system, which
 * is either emulated (se/) or booted (fs/).
 */
class OperatingSystem
{
  public:
    virtual ~OperatingSystem() = default;

    /** A system instruction that gem5's own will not do for, or else null. */
    virtual StaticInstPtr decode(const Encoding &encoding) = 0;

    /** The permissions are for the thread's privilege, or else for a user. */
    virtual std::optional<Page> page(ThreadContext *tc, Addr vaddr,
                                     bool unprivileged) = 0;

    /** The PC is at the faulting instruction, which has had no effect. */
    virtual void takeException(ThreadContext *tc, const Exception &cause) = 0;

    /** An access has just been performed in spite of a mismatch. */
    virtual void noteAsyncFault(ThreadContext *tc, Addr pc,
                                const model::Mismatch &mismatch) = 0;

    /** The address under which a profile keeps an instruction. */
    virtual Addr profileKey(int /* cpu_id */, Addr pc) { return pc; }

    /** @name Only under a booted kernel @{ */
    virtual void noteInstruction(int /* cpu_id */) {}
    /** Make an access beyond RAM, in no time. The packet stays a request. */
    virtual void accessDevice(Packet &) { panic("There are no devices."); }
    /** @} */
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
