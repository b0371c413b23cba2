#include "isa/mmu.hh"

#include <vector>

#include "isa/request_flags.hh"

namespace gem5::mte
{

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
MMU::translateAtomic(const RequestPtr &req, ThreadContext *tc, Mode mode)
{
    const model::Pointer pointer(req->getVaddr());
    const Intent intent = intentOf(mode, req->getFlags());
    const auto page = mte.os().page(tc, pointer.address());
    if (!page || !page->permits(intent))
        return mte.fault({Exception::PageFault, pointer, intent});
    req->setPaddr(page->frame + pointer.address() % model::PageBytes);

    // A store of tags alone owns and dirties its line but changes no byte. The
    // cores drop a request that starts out with an empty mask.
    if (mode == Write && (req->getArchFlags() & TagsOnlyAccess))
        req->setByteEnable(std::vector<bool>(req->getSize(), false));
    return NoFault;
}

void
MMU::translateTiming(const RequestPtr &req, ThreadContext *tc,
                     Translation *translation, Mode mode)
{
    translation->finish(translateAtomic(req, tc, mode), req, tc, mode);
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
