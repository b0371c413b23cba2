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
    const auto page = mte.os().page(tc, pointer.address());
    if (!page || !page->permits(intent))
        return mte.fault({Exception::PageFault, pointer, intent});
    req.setPaddr(page->frame + pointer.address() % model::PageBytes);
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
    if (fault == NoFault && addressing->tlb && !mte.cachesBypassed)
        addressing->tlb->warm(sideOf(mode),
                              model::Pointer(req->getVaddr()).address());
    return fault;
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
    const auto page = mte.os().page(tc, pointer.address());
    if (!page)
        return mte.fault({Exception::PageFault, pointer, intentOf(mode, 0)});
    req->setPaddr(page->frame + pointer.address() % model::PageBytes);
    return NoFault;
}

} // namespace gem5::mte
