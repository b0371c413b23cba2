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

/** Whether an instruction is LDGM, STGM or STZGM, or a user's equivalent. */
enum class TagForm : std::uint8_t
{
    User,
    KernelBlock,
};

const char *mnemonicFor(model::TagOp op, TagForm form);

/** Where LDGM and STGM keep the tags of a pointer's line, in a register. */
inline unsigned
lineTagsShift(model::Pointer pointer)
{
    return model::lineOf(pointer.bits()) / model::GranuleBytes % 16 * 4;
}

/** Source 0 is the base register. */
class TagAccess : public Instruction
{
  protected:
    TagAccess(const model::TagInstruction &inst, const Encoding &encoding,
              OpClass op_class, TagForm form);

    /** The fault of a misaligned stack pointer, or of too little privilege. */
    Fault checkBase(ExecContext &xc) const;

    /** The pointer, before any alignment. */
    model::Pointer target(ExecContext &xc) const;

    /** DC GVA or DC GZVA, whose one register is both address and tag. */
    bool isCacheOperation() const
    {
        return form == TagForm::User && (inst.op == model::TagOp::DcGva ||
                                         inst.op == model::TagOp::DcGzva);
    }

    const model::TagInstruction inst;
    const TagForm form;
};

/** The first micro-op of LDG or LDGM: it leaves tags in a scratch register. */
class TagLoad : public TagAccess
{
  public:
    TagLoad(const model::TagInstruction &inst, const Encoding &encoding,
            TagForm form);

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
    TagStore(const model::TagInstruction &inst, const Encoding &encoding,
             TagForm form);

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
