#include "cpu/atomic/atomic_cpu.hh"

#include <cstring>

#include "arch/generic/decoder.hh"
#include "cpu/simple/exec_context.hh"
#include "debug/ExecEnable.hh"
#include "isa/request_flags.hh"

namespace gem5::mte
{

using model::LineBytes;

namespace
{

/** gem5 notices a signal from the host only between events. */
constexpr unsigned LongestSprint = 1 << 16;

constexpr Request::FlagsType PlainFlags =
    Request::ARCH_BITS | Request::ACQUIRE | Request::RELEASE;

} // namespace

AtomicCPU::AtomicCPU(const MteAtomicCPUParams &params)
    : AtomicSimpleCPU(params), core(*params.mte, params),
      controller(*params.tag_controller), warmer(params.warmer)
{
    if (!warmer)
        return;
    warmer->attach(*this);
    const auto run = [this] {
        if (core.mte.cachesBypassed && !debug::ExecEnable)
            sprint();
        else
            tick();
    };
    tickEvent = EventFunctionWrapper(run, name(), false, Event::CPU_Tick_Pri);
}

void
AtomicCPU::regProbeListeners()
{
    AtomicSimpleCPU::regProbeListeners();
    listener = std::make_unique<ProbeListenerArg<AtomicCPU, Retired>>(
        this, "Commit", &AtomicCPU::retired);
    panic_if(!ppCommit->hasListeners(), "The Commit probe is not connected.");
}

void
AtomicCPU::count(const StaticInst &inst)
{
    if (!inst.isMicroop() || inst.isLastMicroop())
        core.mte.countInstruction();
}

void
AtomicCPU::sprint()
{
    EventQueue &queue = *eventQueue();
    const Tick period = clockPeriod();
    code = {};
    for (unsigned steps = 1; _status != Idle; ++steps) {
        step();
        if (drainState() == DrainState::Draining && tryCompleteDrain())
            return;
        const Tick next = queue.getCurTick() + period;
        if (_status == Idle)
            break;
        if (steps == LongestSprint ||
            (!queue.empty() && queue.nextTick() <= next))
            return reschedule(tickEvent, next, true);
        queue.setCurTick(next);
    }
    tryCompleteDrain();
}

void
AtomicCPU::step()
{
    SimpleExecContext &context = *threadInfo[0];
    SimpleThread &thread = *context.thread;
    // The thread's own way to change its PC is to copy a whole one in.
    auto &pc = const_cast<PCStateBase &>(thread.pcState());

    Fault fault = curMacroStaticInst ? NoFault : fetch(thread, pc);
    if (fault == NoFault) {
        if (curMacroStaticInst)
            curStaticInst = curMacroStaticInst->fetchMicroop(pc.microPC());
        thread.setPredicate(true);
        thread.setMemAccPredicate(true);
        fault = curStaticInst->execute(&context, nullptr);
    }
    if (fault != NoFault) {
        code = {};
        return advancePC(fault);
    }
    count(*curStaticInst);
    if (curStaticInst->isLastMicroop())
        curMacroStaticInst = nullptr;
    curStaticInst->advancePC(pc);
}

Fault
AtomicCPU::fetch(SimpleThread &thread, PCStateBase &pc)
{
    const Addr vaddr = model::alignDown(pc.instAddr(), sizeof(std::uint32_t));
    if (!code.bytes || code.vaddr != model::lineOf(vaddr)) {
        setupFetchRequest(ifetch_req);
        if (Fault fault = thread.mmu->translateAtomic(
                ifetch_req, thread.getTC(), BaseMMU::Execute))
            return fault;
        const Addr line = model::lineOf(ifetch_req->getPaddr());
        code = {model::lineOf(vaddr),
                warmer->record(cpuId(), line, AccessLog::Fetch)};
    }
    InstDecoder &decoder = *thread.decoder;
    std::memcpy(decoder.moreBytesPtr(), code.bytes + vaddr % LineBytes,
                sizeof(std::uint32_t));
    decoder.moreBytes(pc, vaddr);
    curStaticInst = decoder.decode(pc);
    if (curStaticInst->isMacroop())
        curMacroStaticInst = curStaticInst;
    return NoFault;
}

std::uint8_t *
AtomicCPU::direct(Addr vaddr, unsigned size, Request::Flags flags, bool writes)
{
    if (!core.mte.cachesBypassed || traceData || flags.isSet(~PlainFlags) ||
        vaddr % LineBytes + size > LineBytes || (writes && warmer->shared()))
        return nullptr;
    // The Core has found that the access is allowed.
    const auto page = core.mte.os().page(threadContexts[0], vaddr);
    if (!page)
        return nullptr;
    return warmer->record(cpuId(), page->frame + vaddr % model::PageBytes,
                          CacheWarmer::kindOf(flags, size, writes));
}

Fault
AtomicCPU::readMem(Addr vaddr, std::uint8_t *data, unsigned size,
                   Request::Flags flags, const Mask &mask)
{
    const std::uint8_t *bytes = direct(vaddr, size, flags, false);
    if (!bytes)
        return AtomicSimpleCPU::readMem(vaddr, data, size, flags, mask);
    std::memcpy(data, bytes, size);
    return NoFault;
}

Fault
AtomicCPU::writeMem(std::uint8_t *data, unsigned size, Addr vaddr,
                    Request::Flags flags, std::uint64_t *result,
                    const Mask &mask)
{
    std::uint8_t *bytes = result ? nullptr : direct(vaddr, size, flags, true);
    if (!bytes)
        return AtomicSimpleCPU::writeMem(data, size, vaddr, flags, result,
                                         mask);
    if (!flags.isSet(TagsOnlyAccess))
        std::memcpy(bytes, data, size);
    return NoFault;
}

void
AtomicCPU::snoop(Packet &write)
{
    threadContexts[0]->getIsaPtr()->handleLockedSnoop(
        &write, dcachePort.cacheBlockMask);
}

Tick
AtomicCPU::sendPacket(RequestPort &port, const PacketPtr &pkt)
{
    if (core.mte.cachesBypassed) {
        warmer->serve(cpuId(), *pkt);
        return 0;
    }
    controller.noteCoreRequest(*pkt);
    const Tick latency = AtomicSimpleCPU::sendPacket(port, pkt);
    if (&port == &dcachePort && controller.usedAbsentData(*pkt))
        controller.fetchAbsentData(pkt->getAddr(), [] {});
    return latency;
}

} // namespace gem5::mte
