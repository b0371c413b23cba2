#include "isa/tag_accesses.hh"

#include <array>
#include <vector>

#include "arch/arm/mmu.hh"
#include "arch/arm/regs/int.hh"
#include "compat/request_flags.hh"
#include "sim/byteswap.hh"

namespace gem5::mte
{

using model::AccessKind;
using model::Pointer;
using model::TagOp;

const char *
mnemonicFor(TagOp op, TagForm form)
{
    if (form == TagForm::User)
        return nameOf(op);
    return op == TagOp::Ldg ? "ldgm" : op == TagOp::DcGva ? "stgm" : "stzgm";
}

TagAccess::TagAccess(const model::TagInstruction &inst,
                     const Encoding &encoding, OpClass op_class, TagForm form)
    : Instruction(mnemonicFor(inst.op, form), encoding, op_class), inst(inst),
      form(form)
{
    setFlag(IsInteger);
    addSource(isCacheOperation() ? xOrZero(inst.rt) : xOrSp(inst.rn));
}

Fault
TagAccess::checkBase(ExecContext &xc) const
{
    if (form == TagForm::KernelBlock && !core.inKernel())
        return core.mte.fault({Exception::Undefined});
    if (srcRegIdx(0) == xOrSp(31) && xc.getRegOperand(this, 0) % 16 != 0)
        return core.mte.fault({Exception::SpAlignment});
    return NoFault;
}

Pointer
TagAccess::target(ExecContext &xc) const
{
    const Pointer base(xc.getRegOperand(this, 0));
    return inst.indexing == model::Indexing::Post ? base
                                                  : base + inst.immediate;
}

TagLoad::TagLoad(const model::TagInstruction &inst, const Encoding &encoding,
                 TagForm form)
    : TagAccess(inst, encoding, MemReadOp, form)
{
    setFlag(IsLoad);
    addDestination(ArmISA::int_reg::Ureg0);
}

Fault
TagLoad::load(ExecContext &xc, bool timing) const
{
    if (Fault fault = checkBase(xc))
        return fault;

    const bool whole_line = form == TagForm::KernelBlock;
    const Pointer start(
        model::alignDown(target(xc).bits(),
                         whole_line ? model::LineBytes : model::GranuleBytes));
    const unsigned size = whole_line ? model::LineBytes : 1;
    PendingAccess pending{
        {AccessKind::TagLoad, start, size}, TagsOnlyAccess, {}};
    pending.access.tagOp = TagOp::Ldg;
    pending.perform = [&] {
        std::array<std::uint8_t, model::LineBytes> unused;
        const std::vector<bool> mask(size, true);
        const Addr vaddr = start.address();
        return timing ? xc.initiateMemRead(vaddr, size, TagsOnlyAccess, mask)
                      : xc.readMem(vaddr, unused.data(), size, TagsOnlyAccess,
                                   mask);
    };
    core.usePointer(start);
    return core.access(xc, pending);
}

Fault
TagLoad::execute(ExecContext *xc, trace::InstRecord *trace) const
{
    const Fault fault = load(*xc, false);
    return fault == NoFault ? completeAcc(nullptr, xc, trace) : fault;
}

Fault
TagLoad::initiateAcc(ExecContext *xc, trace::InstRecord *) const
{
    return load(*xc, true);
}

Fault
TagLoad::completeAcc(Packet *, ExecContext *xc, trace::InstRecord *trace) const
{
    const RegVal tags = core.loadedTags(*xc);
    xc->setRegOperand(this, 0, tags);
    if (trace)
        trace->setData(tags);
    return NoFault;
}

TagStore::TagStore(const model::TagInstruction &inst, const Encoding &encoding,
                   TagForm form)
    : TagAccess(inst, encoding, MemWriteOp, form), shape(shapeOf(inst.op)),
      requestFlags(ArmISA::MMU::AlignQuadWord)
{
    setFlag(IsStore);
    if (inst.op == TagOp::Stgp) {
        addSource(xOrZero(inst.rt));
        addSource(xOrZero(inst.rm));
    } else if (form == TagForm::KernelBlock) {
        addSource(xOrZero(inst.rt));
    } else if (!isCacheOperation()) {
        addSource(xOrSp(inst.rt));
    }
    model::Access access{AccessKind::TagStore};
    access.tagOp = inst.op;
    requestFlags.set(flagsFor(purposeOf(access)) | WritesTags);
}

Fault
TagStore::execute(ExecContext *xc, trace::InstRecord *) const
{
    if (Fault fault = checkBase(*xc))
        return fault;

    Pointer pointer = target(*xc);
    model::Tag tag = pointer.tag();
    std::array<std::uint64_t, model::LineBytes / 8> data{};
    std::optional<model::LineTags> line_tags;
    if (isCacheOperation()) {
        pointer = Pointer(model::lineOf(pointer.bits()));
    } else if (form == TagForm::KernelBlock) {
        pointer = Pointer(model::lineOf(pointer.bits()));
        const RegVal source = xc->getRegOperand(this, 1);
        tag = model::makeTag(source);
        if (inst.op == TagOp::DcGva)
            line_tags = source >> lineTagsShift(pointer);
    } else if (inst.op == TagOp::Stgp) {
        data[0] = htole(xc->getRegOperand(this, 1));
        data[1] = htole(xc->getRegOperand(this, 2));
    } else {
        tag = Pointer(xc->getRegOperand(this, 1)).tag();
    }

    PendingAccess pending{
        {AccessKind::TagStore, pointer, shape.bytes}, requestFlags, {}};
    pending.access.tagOp = inst.op;
    pending.access.newTag = tag;
    pending.access.lineTags = line_tags;
    pending.perform = [&] {
        return xc->writeMem(reinterpret_cast<std::uint8_t *>(data.data()),
                            shape.bytes, pointer.address(), requestFlags,
                            nullptr, std::vector<bool>(shape.bytes, true));
    };
    core.usePointer(pointer);
    return core.access(*xc, pending);
}

} // namespace gem5::mte
