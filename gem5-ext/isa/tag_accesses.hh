#pragma once

#include "isa/instruction.hh"
#include "model/arch/encoding.hh"

/**
 * @file
 * Tag loads and stores. Each makes a real access, which gives it its place in
 * the load and store queues and its line in the cache. The tags themselves go
 * to and from the tag memory, through the Core.
 */

namespace gem5::mte
{

/** Source 0 is the base register. */
class TagAccess : public Instruction
{
  protected:
    TagAccess(const model::TagInstruction &inst, const Encoding &encoding,
              OpClass op_class);

    /** The SP alignment fault, if the base is a misaligned stack pointer. */
    Fault checkBase(ExecContext &xc) const;

    /** The pointer, before any alignment. */
    model::Pointer target(ExecContext &xc) const;

    bool isBlockOperation() const
    {
        return inst.op == model::TagOp::DcGva ||
               inst.op == model::TagOp::DcGzva;
    }

    const model::TagInstruction inst;
};

/** LDG's first micro-op, which leaves the tag in a scratch register. */
class TagLoad : public TagAccess
{
  public:
    TagLoad(const model::TagInstruction &inst, const Encoding &encoding);

    Fault execute(ExecContext *xc, trace::InstRecord *trace) const override;
    Fault initiateAcc(ExecContext *xc, trace::InstRecord *) const override;
    Fault completeAcc(Packet *, ExecContext *xc,
                      trace::InstRecord *trace) const override;

  private:
    Fault load(ExecContext &xc, bool timing) const;
};

class TagStore : public TagAccess
{
  public:
    TagStore(const model::TagInstruction &inst, const Encoding &encoding);

    Fault execute(ExecContext *xc, trace::InstRecord *) const override;

    Fault initiateAcc(ExecContext *xc, trace::InstRecord *trace) const override
    {
        return execute(xc, trace);
    }

    Fault completeAcc(Packet *, ExecContext *,
                      trace::InstRecord *) const override
    {
        return NoFault;
    }

  private:
    const model::TagStoreShape shape;
    Request::Flags requestFlags;
};

} // namespace gem5::mte
