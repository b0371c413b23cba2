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

TagAccess::TagAccess(const model::TagInstruction &inst,
                     const Encoding &encoding, OpClass op_class)
    : Instruction(nameOf(inst.op), encoding, op_class), inst(inst)
{
    setFlag(IsInteger);
    addSource(isBlockOperation() ? xOrZero(inst.rt) : xOrSp(inst.rn));
}

Fault
TagAccess::checkBase(ExecContext &xc) const
{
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

TagLoad::TagLoad(const model::TagInstruction &inst, const Encoding &encoding)
    : TagAccess(inst, encoding, MemReadOp)
{
    setFlag(IsLoad);
    addDestination(ArmISA::int_reg::Ureg0);
}

Fault
TagLoad::load(ExecContext &xc, bool timing) const
{
    if (Fault fault = checkBase(xc))
        return fault;

    const Pointer granule(
        model::alignDown(target(xc).bits(), model::GranuleBytes));
    PendingAccess pending{
        {AccessKind::TagLoad, granule, 1}, TagsOnlyAccess, {}};
    pending.access.tagOp = TagOp::Ldg;
    pending.perform = [&] {
        std::uint8_t unused = 0;
        const Addr vaddr = granule.address();
        return timing ? xc.initiateMemRead(vaddr, 1, TagsOnlyAccess, {true})
                      : xc.readMem(vaddr, &unused, 1, TagsOnlyAccess, {true});
    };
    core.usePointer(granule);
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
    const RegVal tag = valueOf(core.loadedTag(*xc));
    xc->setRegOperand(this, 0, tag);
    if (trace)
        trace->setData(tag);
    return NoFault;
}

TagStore::TagStore(const model::TagInstruction &inst, const Encoding &encoding)
    : TagAccess(inst, encoding, MemWriteOp), shape(shapeOf(inst.op)),
      requestFlags(ArmISA::MMU::AlignQuadWord)
{
    setFlag(IsStore);
    if (inst.op == TagOp::Stgp) {
        addSource(xOrZero(inst.rt));
        addSource(xOrZero(inst.rm));
    } else if (!isBlockOperation()) {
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
    if (isBlockOperation()) {
        pointer = Pointer(model::lineOf(pointer.bits()));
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
    pending.perform = [&] {
        return xc->writeMem(reinterpret_cast<std::uint8_t *>(data.data()),
                            shape.bytes, pointer.address(), requestFlags,
                            nullptr, std::vector<bool>(shape.bytes, true));
    };
    core.usePointer(pointer);
    return core.access(*xc, pending);
}

} // namespace gem5::mte
