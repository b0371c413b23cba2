#include "isa/mmu.hh"

#include <vector>

#include "compat/request_flags.hh"
#include "model/uarch/tlb.hh"

namespace gem5::mte
{

namespace
{

model::Tlb::Side
sideOf(BaseMMU::Mode mode)
{
    return mode == BaseMMU::Execute ? model::Tlb::Instruction
                                    : model::Tlb::Data;
}

} // namespace

bool
misaligned(Addr vaddr, Request::Flags flags)
{
    return !flags.isSet(MMU::AllowUnaligned) &&
           (vaddr & mask(flags & MMU::AlignmentMask)) != 0;
}

Intent
intentOf(BaseMMU::Mode mode, Request::Flags flags)
{
    if (mode == BaseMMU::Execute)
        return Intent::Execute;
    // gem5 sends cache maintenance down the store path.
    const bool maintenance = flags.isSet(Request::CLEAN | Request::INVALIDATE);
    return mode == BaseMMU::Write && !maintenance ? Intent::Write
                                                  : Intent::Read;
}

Fault
MMU::resolve(Request &req, ThreadContext *tc, Mode mode) const
{
    const model::Pointer pointer(req.getVaddr());
    const Intent intent = intentOf(mode, req.getFlags());
    const bool unprivileged = mode != Execute && (req.getFlags() & UserMode);
    const auto page = mte.os().page(tc, pointer.address(), unprivileged);
    const bool device = page && mte.isDevice(page->frame);
    if (!page || !page->permits(intent) || (device && req.isPrefetch()))
        return mte.fault(
            {Exception::PageFault, pointer, intent, {}, unprivileged});
    req.setPaddr(page->frame + pointer.address() % model::PageBytes);
    if (device)
        req.setFlags(Request::UNCACHEABLE | Request::STRICT_ORDER);
    if (mode != Execute)
        notePointerTag(req, addressing->pointerTag);

    // A store of tags alone owns and dirties its line but changes no byte. The
    // cores drop a request that starts out with an empty mask.
    if (mode == Write && (req.getArchFlags() & TagsOnlyAccess))
        req.setByteEnable(std::vector<bool>(req.getSize(), false));
    return NoFault;
}

Fault
MMU::translateAtomic(const RequestPtr &req, ThreadContext *tc, Mode mode)
{
    Fault fault = resolve(*req, tc, mode);
    if (fault == NoFault)
        warmTlb(mode, model::Pointer(req->getVaddr()).address());
    return fault;
}

void
MMU::warmTlb(Mode mode, Addr vaddr) const
{
    // The cache warmer can replay translations only in one address space.
    if (addressing->tlb &&
        (!mte.cachesBypassed || (addressing->controls && mte.warming)))
        addressing->tlb->warm(sideOf(mode), vaddr);
}

void
MMU::translateTiming(const RequestPtr &req, ThreadContext *tc,
                     Translation *translation, Mode mode)
{
    const Fault fault = resolve(*req, tc, mode);
    const Addr vaddr = model::Pointer(req->getVaddr()).address();
    model::Tlb *const tlb =
        mode == Execute || delaysData ? addressing->tlb : nullptr;
    if (fault != NoFault || !tlb || tlb->hit(sideOf(mode), vaddr))
        return translation->finish(fault, req, tc, mode);
    translation->markDelayed();
    tlb->miss(sideOf(mode), vaddr,
              [=] { translation->finish(NoFault, req, tc, mode); });
}

Fault
MMU::translateFunctional(const RequestPtr &req, ThreadContext *tc, Mode mode)
{
    const model::Pointer pointer(req->getVaddr());
    const auto page = mte.os().page(tc, pointer.address(), false);
    if (!page)
        return mte.fault({Exception::PageFault, pointer, intentOf(mode, 0)});
    req->setPaddr(page->frame + pointer.address() % model::PageBytes);
    return NoFault;
}

} // namespace gem5::mte
