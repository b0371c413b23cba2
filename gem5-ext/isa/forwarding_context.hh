#pragma once

#include "cpu/exec_context.hh"

namespace gem5::mte
{

/** Passes all but memory accesses on to another execution context. */
class ForwardingContext : public ExecContext
{
  public:
    explicit ForwardingContext(ExecContext &xc) : xc(xc) {}

    using Inst = const StaticInst *;

    // clang-format off
    RegVal getRegOperand(Inst si, int i) override
        { return xc.getRegOperand(si, i); }
    void getRegOperand(Inst si, int i, void *value) override
        { xc.getRegOperand(si, i, value); }
    void *getWritableRegOperand(Inst si, int i) override
        { return xc.getWritableRegOperand(si, i); }
    void setRegOperand(Inst si, int i, RegVal value) override
        { xc.setRegOperand(si, i, value); }
    void setRegOperand(Inst si, int i, const void *value) override
        { xc.setRegOperand(si, i, value); }
    RegVal readMiscRegOperand(Inst si, int i) override
        { return xc.readMiscRegOperand(si, i); }
    void setMiscRegOperand(Inst si, int i, RegVal value) override
        { xc.setMiscRegOperand(si, i, value); }
    RegVal readMiscReg(int reg) override { return xc.readMiscReg(reg); }
    void setMiscReg(int reg, RegVal value) override
        { xc.setMiscReg(reg, value); }

    const PCStateBase &pcState() const override { return xc.pcState(); }
    void pcState(const PCStateBase &pc) override { xc.pcState(pc); }
    ThreadContext *tcBase() const override { return xc.tcBase(); }

    Fault initiateMemMgmtCmd(Request::Flags flags) override
        { return xc.initiateMemMgmtCmd(flags); }
    void setStCondFailures(unsigned n) override { xc.setStCondFailures(n); }
    unsigned readStCondFailures() const override
        { return xc.readStCondFailures(); }

    bool readPredicate() const override { return xc.readPredicate(); }
    void setPredicate(bool on) override { xc.setPredicate(on); }
    bool readMemAccPredicate() const override
        { return xc.readMemAccPredicate(); }
    void setMemAccPredicate(bool on) override { xc.setMemAccPredicate(on); }

    uint64_t newHtmTransactionUid() const override
        { return xc.newHtmTransactionUid(); }
    uint64_t getHtmTransactionUid() const override
        { return xc.getHtmTransactionUid(); }
    bool inHtmTransactionalState() const override
        { return xc.inHtmTransactionalState(); }
    uint64_t getHtmTransactionalDepth() const override
        { return xc.getHtmTransactionalDepth(); }

    void demapPage(Addr vaddr, uint64_t asn) override
        { xc.demapPage(vaddr, asn); }
    void armMonitor(Addr vaddr) override { xc.armMonitor(vaddr); }
    bool mwait(PacketPtr pkt) override { return xc.mwait(pkt); }
    void mwaitAtomic(ThreadContext *tc) override { xc.mwaitAtomic(tc); }
    AddressMonitor *getAddrMonitor() override { return xc.getAddrMonitor(); }
    // clang-format on

  protected:
    ExecContext &xc;
};

} // namespace gem5::mte
