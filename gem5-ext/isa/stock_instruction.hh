#pragma once

#include <bitset>

#include "isa/instruction.hh"

namespace gem5::mte
{

/**
 * One of gem5's own instructions or micro-ops, made aware of tags.
 *
 * The instruction runs against a context that hands each access, whole and
 * with its tag, to the Core, and passes on the bare address. So gem5's queues
 * and caches never see a tag, and aliases forward and order as one location.
 * Faults that would stop the simulator become the guest's exceptions.
 */
class StockInstruction : public Instruction
{
  public:
    /** Wrap an instruction or, for a macro-op, each of its micro-ops. */
    static StaticInstPtr wrap(const StaticInstPtr &stock,
                              const Encoding &encoding);

    /** Wrap a plain load or store, making it an acquire or a release. */
    static StaticInstPtr wrapOrdered(const StaticInstPtr &stock,
                                     const Encoding &encoding);

    Fault execute(ExecContext *xc, trace::InstRecord *trace) const override;
    Fault initiateAcc(ExecContext *xc,
                      trace::InstRecord *trace) const override;

    Fault completeAcc(Packet *pkt, ExecContext *xc,
                      trace::InstRecord *trace) const override
    {
        return stock->completeAcc(pkt, xc, trace);
    }

    /** Whether this is a store that is checked, and may run speculatively. */
    bool isCheckedPlainStore() const
    {
        return checkedForm && isStore() && !isStoreConditional();
    }

    /** Whether a source register goes into a store's address. */
    bool isAddressSource(int index) const { return addressSources[index]; }

    /**
     * The access that a store will make, without making it. Only its address
     * sources need be ready. `perform` is left empty.
     */
    std::optional<PendingAccess> predictAccess(ExecContext &xc) const;

    void advancePC(PCStateBase &pc) const override { stock->advancePC(pc); }
    void advancePC(ThreadContext *tc) const override { stock->advancePC(tc); }

    std::unique_ptr<PCStateBase>
    branchTarget(const PCStateBase &pc) const override
    {
        return stock->branchTarget(pc);
    }

    std::unique_ptr<PCStateBase> branchTarget(ThreadContext *tc) const override
    {
        return stock->branchTarget(tc);
    }

  protected:
    std::string
    generateDisassembly(Addr pc,
                        const loader::SymbolTable *symbols) const override
    {
        return stock->disassemble(pc, symbols);
    }

  private:
    class Interceptor;

    StockInstruction(const StaticInstPtr &stock, const Encoding &encoding,
                     bool continuation);

    /** Turn a fault that would stop syscall emulation into an exception for
     * the guest. */
    Fault toGuestFault(Fault fault) const;

    const StaticInstPtr stock;
    const bool checkedForm, continuation;
    bool ordered = false;
    std::bitset<MaxOperands> addressSources;
};

} // namespace gem5::mte
