#include "isa/tag_instructions.hh"

#include "arch/arm/regs/cc.hh"
#include "arch/arm/regs/int.hh"
#include "isa/tag_accesses.hh"
#include "model/arch/tag_arithmetic.hh"

namespace gem5::mte
{

using model::Pointer;
using model::TagOp;
using Operands = RegisterOp::Operands;

namespace
{

StaticInstPtr
makeMacroop(const char *name, const Encoding &encoding,
            const StaticInstPtr &first, const StaticInstPtr &second)
{
    first->setFlag(StaticInst::IsMicroop);
    first->setFirstMicroop();
    first->setDelayedCommit();
    second->setFlag(StaticInst::IsMicroop);
    second->setLastMicroop();
    return new Macroop(name, encoding, {first, second});
}

/** A load and a merge, so that the load need not wait for the destination. */
StaticInstPtr
makeTagLoad(const model::TagInstruction &inst, const Encoding &encoding)
{
    const StaticInstPtr merge = new RegisterOp(
        "ldg_merge_uop", encoding,
        {{xOrZero(inst.rt)}, {xOrZero(inst.rt), ArmISA::int_reg::Ureg0}},
        [](Operands &x) {
            x.out[0] =
                Pointer(x.in[0]).withTag(model::makeTag(x.in[1])).bits();
        });
    return makeMacroop(nameOf(inst.op), encoding,
                       new TagLoad(inst, encoding, TagForm::User), merge);
}

/** A tag store. An indexed one has a second micro-op to update its base. */
StaticInstPtr
makeTagStore(const model::TagInstruction &inst, const Encoding &encoding)
{
    StaticInstPtr store = new TagStore(inst, encoding, TagForm::User);
    if (inst.indexing == model::Indexing::Offset)
        return store;

    const StaticInstPtr update = new RegisterOp(
        "addxi_uop", encoding, {{xOrSp(inst.rn)}, {xOrSp(inst.rn)}},
        [inst](Operands &x) { x.out[0] = x.in[0] + inst.immediate; });
    return makeMacroop(nameOf(inst.op), encoding, store, update);
}

StaticInstPtr
makeSubtraction(const model::TagInstruction &inst, const Encoding &encoding)
{
    namespace cc = ArmISA::cc_reg;
    RegisterOp::Signature signature{{xOrZero(inst.rt)},
                                    {xOrSp(inst.rn), xOrSp(inst.rm)}};
    if (inst.op == TagOp::Subps)
        signature.destinations = {xOrZero(inst.rt), cc::Nz, cc::C, cc::V};
    return new RegisterOp(
        nameOf(inst.op), encoding, signature, [](Operands &x) {
            const auto result =
                subtractPointers(Pointer(x.in[0]), Pointer(x.in[1]));
            x.out[0] = result.value;
            x.out[1] = (result.negative ? 2 : 0) | (result.zero ? 1 : 0);
            x.out[2] = result.carry;
        });
}

/** TCO is not renamed, so nothing else may be in flight while it changes. */
StaticInstPtr
makeTcoWrite(const model::TagInstruction &inst, const Encoding &encoding)
{
    const bool immediate = inst.op == TagOp::SetTco;
    auto *write = new RegisterOp(
        nameOf(inst.op), encoding,
        {{}, {immediate ? RegId() : xOrZero(inst.rt)}}, [=](Operands &x) {
            x.core.thread().checksOverridden =
                immediate ? inst.immediate : x.in[0] & model::PstateTco;
        });
    write->serialise();
    return write;
}

} // namespace

StaticInstPtr
makeTagBlockInstruction(const model::TagInstruction &inst,
                        const Encoding &encoding)
{
    constexpr TagForm Form = TagForm::KernelBlock;
    if (inst.op != TagOp::Ldg)
        return new TagStore(inst, encoding, Form);
    const StaticInstPtr place = new RegisterOp(
        "ldgm_place_uop", encoding,
        {{xOrZero(inst.rt)}, {xOrSp(inst.rn), ArmISA::int_reg::Ureg0}},
        [](Operands &x) {
            x.out[0] = x.in[1] << lineTagsShift(Pointer(x.in[0]));
        });
    return makeMacroop(mnemonicFor(inst.op, Form), encoding,
                       new TagLoad(inst, encoding, Form), place);
}

StaticInstPtr
makeTagInstruction(const model::TagInstruction &inst, const Encoding &encoding)
{
    const char *name = nameOf(inst.op);
    switch (inst.op) {
    case TagOp::Irg:
        return new RegisterOp(
            name, encoding,
            {{xOrSp(inst.rt)}, {xOrSp(inst.rn), xOrZero(inst.rm)}, IrgOp},
            [](Operands &x) {
                const model::Tag tag = model::randomTag(
                    x.core.entropy(x.xc), x.in[1] | x.core.thread().excluded);
                x.out[0] = Pointer(x.in[0]).withTag(tag).bits();
            });
    case TagOp::Addg:
    case TagOp::Subg:
        return new RegisterOp(
            name, encoding, {{xOrSp(inst.rt)}, {xOrSp(inst.rn)}},
            [inst](Operands &x) {
                x.out[0] = addWithTag(Pointer(x.in[0]), inst.immediate,
                                      inst.tagSteps, x.core.thread().excluded)
                               .bits();
            });
    case TagOp::Gmi:
        return new RegisterOp(
            name, encoding,
            {{xOrZero(inst.rt)}, {xOrSp(inst.rn), xOrZero(inst.rm)}},
            [](Operands &x) {
                x.out[0] = x.in[1] | 1ULL << valueOf(Pointer(x.in[0]).tag());
            });
    case TagOp::Subp:
    case TagOp::Subps:
        return makeSubtraction(inst, encoding);
    case TagOp::SetTco:
    case TagOp::WriteTco:
        return makeTcoWrite(inst, encoding);
    case TagOp::ReadTco:
        return new RegisterOp(
            name, encoding, {{xOrZero(inst.rt)}, {}}, [](Operands &x) {
                x.out[0] =
                    x.core.thread().checksOverridden ? model::PstateTco : 0;
            });
    case TagOp::Ldg:
        return makeTagLoad(inst, encoding);
    default:
        return makeTagStore(inst, encoding);
    }
}

} // namespace gem5::mte
