#include "quicksim/frontend/decode/decoder.hh"

#include "quicksim/frontend/decode/operand_decoder.hh"
#include "quicksim/frontend/decode/privileged.hh"

#include <algorithm>
#include <initializer_list>

#include "model/arch/bit_fields.hh"
#include "model/arch/markers.hh"

namespace mtesim::quick
{

namespace
{

using model::field;
using model::TagOp;
using Layout = model::VectorAccess::Layout;
using Disassembly = Disassembler::Disassembly;

bool
startsWithAny(std::string_view name,
              std::initializer_list<std::string_view> prefixes)
{
    return std::any_of(prefixes.begin(), prefixes.end(),
                       [&](std::string_view prefix) {
                           return name.substr(0, prefix.size()) == prefix;
                       });
}

Work
vectorWork(std::string_view name)
{
    if (startsWithAny(name, {"FDIV", "FSQRT", "SDIV", "UDIV"}))
        return Work::VectorDivide;
    if (startsWithAny(name,
                      {"FMUL", "FNMUL", "FCVT", "SCVTF", "UCVTF", "FRINT"}))
        return Work::VectorMultiply;
    if (startsWithAny(name,
                      {"FMSUB", "FNM",   "FML",   "FCMLA",  "MUL",    "ML",
                       "SMUL",  "UMUL",  "SML",   "UML",    "SQDM",   "SQRDM",
                       "SDOT",  "UDOT",  "ADDV",  "SADDLV", "UADDLV", "SMAXV",
                       "UMAXV", "SMINV", "UMINV", "FMAD",   "FMSB",   "MAD",
                       "MSB",   "SADDV", "UADDV"}))
        return Work::VectorFused;
    return Work::Vector;
}

Work
arithmeticWork(std::uint32_t word, std::string_view name)
{
    // The vector length is a constant, so these need no vector pipe.
    if (startsWithAny(name, {"ADDVL", "ADDPL", "RDVL"}))
        return Work::Integer;
    if (field(word, 27, 25) == 7 || model::isSve(word))
        return vectorWork(name);
    if (startsWithAny(name, {"SDIV", "UDIV"}))
        return Work::Divide;
    const bool three_sources = field(word, 28, 24) == 0x1b;
    return three_sources || startsWithAny(name, {"CRC32"}) ? Work::Multiply
                                                           : Work::Integer;
}

void
describeBranch(Instruction &inst, Disassembly &disassembly)
{
    const std::uint32_t word = inst.word;
    if ((word & 0x7c000000) == 0x14000000) {
        inst.branch = Branch::Direct;
        inst.calls = field(word, 31, 31);
    } else if ((word & 0xfe000000) == 0xd6000000) {
        inst.branch = field(word, 22, 22) ? Branch::Return : Branch::Indirect;
        inst.calls = field(word, 21, 21);
    } else if ((word & 0x7c000000) == 0x34000000 || word >> 24 == 0x54) {
        inst.branch = Branch::Conditional;
    }
    if (inst.calls) // LLVM has calls read SP.
        disassembly.sources.reset(Sp);
}

void
describeBarrier(Instruction &inst)
{
    constexpr unsigned Clrex = 2, Dsb = 4, Dmb = 5, Loads = 1, Stores = 2;
    const unsigned kind = field(inst.word, 7, 5),
                   types = field(inst.word, 9, 8);
    if (kind == Clrex) {
        inst.special = Special::ClearExclusive;
    } else if (kind == Dmb && types == Stores) {
        inst.fencesStores = true;
    } else {
        inst.work = Work::Barrier;
        inst.acquires = true;
        inst.releases = (kind == Dmb || kind == Dsb) && types != Loads;
        inst.serialises = kind != Dmb;
    }
}

void
describeRegisterMove(Instruction &inst, Disassembly &disassembly)
{
    constexpr unsigned Midr = 0xc000, Pfr1 = 0xc021, Nzcv = 0xda10,
                       Tpidr = 0xde82;
    constexpr unsigned Cntfrq = 0xdf00, Cntvct = 0xdf02;
    const unsigned name = field(inst.word, 20, 5);
    if (field(inst.word, 21, 21)) {
        disassembly.sources[Flags] = name == Nzcv;
        inst.special = name == Cntvct   ? Special::ReadCounter
                       : name == Cntfrq ? Special::ReadFrequency
                       : name == Midr   ? Special::ReadMidr
                       : name == Pfr1   ? Special::ReadMteVersion
                                        : Special::None;
    } else {
        disassembly.results[Flags] = name == Nzcv;
        inst.serialises = name != Nzcv && name != Tpidr;
    }
}

void
describeSystem(Instruction &inst, Disassembly &disassembly)
{
    const std::uint32_t word = inst.word;
    // LLVM has most of these write the flags.
    if (!startsWithAny(disassembly.name, {"CFINV", "XAFLAG", "AXFLAG"}))
        disassembly.results.reset(Flags);

    if (disassembly.name == "SVC") {
        inst.special = Special::SystemCall;
        inst.serialises = true;
    } else if (disassembly.name == "BRK") {
        inst.special = Special::Breakpoint;
    } else if (model::markerOf(word)) {
        inst.special = Special::Marker;
    } else if ((word & 0xfffff01f) == 0xd503301f) {
        describeBarrier(inst);
    } else if ((word & 0xffd00000) == 0xd5100000) {
        describeRegisterMove(inst, disassembly);
    }
}

void
describeTagInstruction(Instruction &inst, TagOp op)
{
    if (op == TagOp::Irg) {
        inst.work = Work::Irg;
        inst.special = Special::Irg;
    } else if (op == TagOp::Ldg) {
        inst.special = Special::Ldg;
    } else if (op == TagOp::SetTco || op == TagOp::WriteTco) {
        inst.special = Special::SetTco;
        inst.serialises = true;
    }
}

Work
memoryWork(const MemoryOperand &memory)
{
    switch (memory.kind) {
    case AccessKind::Load:
    case AccessKind::TagLoad:
        return memory.prefetches ? Work::Prefetch : Work::Load;
    case AccessKind::Maintenance:
        return Work::Flush;
    case AccessKind::Atomic:
        return Work::Atomic;
    default:
        return memory.exclusive ? Work::Atomic : Work::Store;
    }
}

MemoryOperand
operandOf(const model::VectorAccess &vector)
{
    const auto scalar = [](std::uint8_t reg) {
        return reg == model::VectorAccess::Unused ? MemoryOperand::Zero : reg;
    };
    MemoryOperand operand;
    operand.kind = vector.stores ? AccessKind::Store : AccessKind::Load;
    operand.base = scalar(vector.base);
    operand.index = scalar(vector.index);
    return operand;
}

void
addSource(Instruction &inst, Reg reg)
{
    if (inst.sourceCount < inst.sources.size())
        inst.sources[inst.sourceCount++] = reg;
}

void
addResult(Instruction &inst, Reg reg)
{
    if (inst.resultCount == inst.results.size())
        return;
    inst.results[inst.resultCount++] = reg;
    if (reg < Flags)
        inst.takes += reg < FirstVector ? Resources::IntegerRegister
                                        : Resources::VectorRegister;
}

/** For ADD or SUB of a small constant to a whole register, in place. */
int
incrementOf(std::uint32_t word)
{
    const unsigned rd = field(word, 4, 0);
    const bool compares = field(word, 29, 29) && rd == 31;
    if ((word & 0x9fc00000) != 0x91000000 || rd != field(word, 9, 5) ||
        compares)
        return 0;
    const auto constant = static_cast<int>(field(word, 21, 10));
    return field(word, 30, 30) ? -constant : constant;
}

/** For the pre-indexed and post-indexed forms of LDR, STR, LDP and STP. */
int
baseIncrementOf(const Instruction &access, const MemoryOperand &memory)
{
    const std::uint32_t word = access.word;
    if (access.tag || field(word, 4, 0) == memory.base)
        return 0;
    if ((word & 0x3b200400) == 0x38000400)
        return model::signedField(word, 20, 12);
    if ((word & 0x3a800000) == 0x28800000 &&
        field(word, 14, 10) != memory.base)
        return model::signedField(word, 21, 15) * (memory.bytes / 2);
    return 0;
}

Form
formOf(const Instruction &inst)
{
    if (inst.sourceCount > Instruction::FewSources ||
        inst.resultCount > Instruction::FewResults || inst.acquires ||
        inst.fencesStores)
        return Form::General;
    if (inst.work < Work::Irg)
        return Form::Arithmetic;
    if (inst.tag)
        return Form::General;
    return inst.work == Work::Load    ? Form::Load
           : inst.work == Work::Store ? Form::Store
                                      : Form::General;
}

} // namespace

const Instruction &
Decoder::decode(std::uint32_t word)
{
    const Instruction *&inst = known[word];
    if (!inst)
        inst = &all.emplace_back(describe(word));
    return *inst;
}

Instruction
Decoder::describe(std::uint32_t word)
{
    Instruction inst;
    inst.word = word;
    auto disassembly = disassembler.read(word);
    if (!disassembly || disassembly->name == "UDF") {
        inst.special = Special::Undefined;
        return inst;
    }

    inst.work = arithmeticWork(word, disassembly->name);
    describeBranch(inst, *disassembly);
    if (word >> 25 == 0x6a)
        describeSystem(inst, *disassembly);
    inst.tag = model::decodeTagInstruction(word);
    if (inst.tag)
        describeTagInstruction(inst, inst.tag->op);
    if (inst.serialises)
        inst.work = Work::Barrier;

    inst.vector = model::decodeVectorAccess(word);
    if (inst.vector && inst.vector->layout == Layout::Prefetch)
        inst.vector.reset();
    inst.memory =
        inst.vector ? operandOf(*inst.vector) : memoryOperandOf(word);
    if (privileged)
        describePrivileged(inst, *disassembly);
    if (const auto &memory = inst.memory) {
        inst.work = memoryWork(*memory);
        if (inst.work == Work::Load || inst.work == Work::Prefetch)
            inst.takes += Resources::LoadQueueEntry;
        inst.acquires = memory->acquires;
        inst.releases = memory->releases;
        inst.invalidates = memory->invalidates;
        for (const Reg reg : {memory->base, memory->index}) {
            if (reg <= Sp) {
                addSource(inst, reg);
                disassembly->sources.reset(reg);
            }
        }
        if (inst.vector && inst.vector->layout == Layout::Gather)
            addSource(inst, FirstVector + inst.vector->vector);
        inst.addressSources = inst.sourceCount;
        if (memory->writesBack) {
            disassembly->results.reset(memory->base);
            inst.sequel = &baseUpdate(inst, *memory);
        }
        inst.vectorData = field(word, 27, 26) == 3 || inst.vector;
        if (inst.special == Special::Ldg) {
            disassembly->sources.reset();
            disassembly->results.reset().set(LoadedTag);
            inst.sequel = &tagMerge(field(word, 4, 0));
        }
    }

    for (Reg reg = 0; reg < RegCount; ++reg) {
        if (disassembly->sources[reg])
            addSource(inst, reg);
        if (disassembly->results[reg])
            addResult(inst, reg);
    }
    inst.increment = incrementOf(word);
    inst.form = formOf(inst);
    if (inst.vector)
        addParts(inst, *inst.vector);
    return inst;
}

void
Decoder::addParts(Instruction &inst, const model::VectorAccess &vector)
{
    if (vector.stores || vector.parts() == 1) {
        inst.parts.fill(&all.emplace_back(inst));
        return;
    }
    Instruction &join = all.emplace_back();
    join.work = Work::Vector;
    for (unsigned i = 0; i < inst.resultCount; ++i)
        addResult(join, inst.results[i]);
    for (unsigned lane = 0; lane < vector.parts(); ++lane) {
        Instruction &load = all.emplace_back(inst);
        load.results.fill(NoResult);
        load.resultCount = 0;
        load.takes = Resources::RobEntry;
        load.takes += Resources::LoadQueueEntry;
        addResult(load, FirstLane + lane);
        addSource(join, FirstLane + lane);
        inst.parts.at(lane) = &load;
    }
    join.form = formOf(join);
    inst.join = &join;
}

const Instruction &
Decoder::tagMerge(Reg pointer)
{
    Instruction &merge = all.emplace_back();
    merge.merges = true;
    addSource(merge, LoadedTag);
    if (pointer <= LinkRegister) {
        addSource(merge, pointer);
        addResult(merge, pointer);
    }
    merge.form = formOf(merge);
    return merge;
}

const Instruction &
Decoder::baseUpdate(const Instruction &access, const MemoryOperand &memory)
{
    const std::uint32_t word = access.word;
    const Reg base = memory.base;
    Instruction &update = all.emplace_back();
    addSource(update, base);
    addResult(update, base);
    const bool structures = (word & 0xbe000000) == 0x0c000000;
    if (structures && field(word, 20, 16) <= LinkRegister)
        addSource(update, field(word, 20, 16));
    update.increment = baseIncrementOf(access, memory);
    update.form = formOf(update);
    return update;
}

} // namespace mtesim::quick
