#pragma once

#include <functional>
#include <string>
#include <vector>

#include "compat/static_inst.hh"
#include "isa/core.hh"

namespace gem5::mte
{

/** A word being decoded, and the core that will run it. */
struct Encoding
{
    ArmISA::ExtMachInst machInst;
    Core &core;
    /** Gives gem5's own instruction for the word. */
    std::function<StaticInstPtr()> decodeStock;

    std::uint32_t word() const { return machInst.instBits; }
};

/** Register fields in which 31 is the stack pointer, or the zero register. */
RegId xOrSp(unsigned field);
RegId xOrZero(unsigned field);

/** The base of every instruction that the MTE decoder returns. */
class Instruction : public HandWrittenInst
{
  public:
    void advancePC(PCStateBase &pc) const override;
    void advancePC(ThreadContext *tc) const override;

    /** Run only once everything older has retired, and before all younger. */
    void serialise();

  protected:
    Instruction(const char *mnemonic, const Encoding &encoding,
                OpClass op_class);

    std::string
    generateDisassembly(Addr pc,
                        const loader::SymbolTable *symbols) const override;

    Core &core;
};

/** An instruction that touches no memory, given as a function. */
class RegisterOp : public Instruction
{
  public:
    struct Operands
    {
        ExecContext &xc;
        Core &core;
        RegVal in[2];
        RegVal out[4];
    };

    using Semantics = std::function<void(Operands &)>;

    struct Signature
    {
        std::vector<RegId> destinations, sources;
        OpClass opClass = IntAluOp;
    };

    RegisterOp(const char *mnemonic, const Encoding &encoding,
               const Signature &signature, Semantics semantics);

    Fault execute(ExecContext *xc, trace::InstRecord *trace) const override;

  private:
    const Semantics semantics;
};

/** DMB ST as a no-op, for a core that orders its stores as they drain. */
class StoreFence : public Instruction
{
  public:
    explicit StoreFence(const Encoding &encoding)
        : Instruction("dmb_st", encoding, No_OpClass)
    {
        setFlag(IsNop);
    }

    Fault execute(ExecContext *, trace::InstRecord *) const override
    {
        return NoFault;
    }
};

/** An instruction that does nothing but raise an exception. */
class Trap : public Instruction
{
  public:
    Trap(const Encoding &encoding, Exception::Kind kind);

    Fault execute(ExecContext *, trace::InstRecord *) const override
    {
        return core.mte.fault({kind});
    }

  private:
    const Exception::Kind kind;
};

/** A sequence of micro-ops, which must carry their own position flags. */
class Macroop : public Instruction
{
  public:
    Macroop(const char *mnemonic, const Encoding &encoding,
            std::vector<StaticInstPtr> microops);

    StaticInstPtr fetchMicroop(MicroPC index) const override
    {
        return microops.at(index);
    }

    Fault execute(ExecContext *, trace::InstRecord *) const override
    {
        panic("A macro-op was executed whole.");
    }

  private:
    const std::vector<StaticInstPtr> microops;
};

} // namespace gem5::mte
