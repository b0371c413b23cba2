#pragma once

#include "model/check_slots.hh"
#include "model/read_ports.hh"
#include "quicksim/core/activity.hh"
#include "quicksim/core/transfer.hh"
#include "quicksim/mem/hierarchy.hh"

namespace mtesim::quick
{

/** A core's way to memory, which its loads, stores and tag reads share. */
struct DataPort
{
    DataPort(Context &context, Hierarchy &hierarchy, unsigned core,
             Activity &activity)
        : context(context), hierarchy(hierarchy), own(hierarchy.of(core)),
          activity(activity), slots(context.settings),
          readPorts(context.settings)
    {}

    Cycle now() const { return context.clock.now(); }

    /**
     * Make one piece of an access.
     * @return True for a hit. Otherwise `done` is called later, and wakes the
     * core.
     */
    template <typename Callback>
    bool access(const Transfer &transfer, unsigned piece, Callback done)
    {
        const Request request =
            own.requestFor(transfer.access, piece, transfer.pc);
        const bool hit = own.l1d.hit(request);
        if (hit &&
            !(transfer.access.pieces[piece].tagged && lacksData(request)))
            return true;
        wait(request, hit, done);
        return false;
    }

    /** Hold a check slot for a line that is on its way, if they are limited.
     */
    void holdSlot(Addr paddr)
    {
        if (slots.limited())
            slots.acquire(paddr);
    }

    void releaseSlot(Addr paddr)
    {
        if (slots.limited())
            slots.release(paddr);
    }

    Context &context;
    Hierarchy &hierarchy;
    Hierarchy::Private &own;
    Activity &activity;
    model::CheckSlots slots;
    model::ReadPorts readPorts;

  private:
    bool lacksData(const Request &request)
    {
        return hierarchy.controller.absentData().usedBy(
            {request.paddr, request.purpose, request.overwritesLine});
    }

    template <typename Callback>
    [[gnu::noinline]] void wait(const Request &request, bool hit,
                                Callback done)
    {
        const auto finish = [this, done] {
            activity.thisCycle();
            done();
        };
        model::AbsentData &absent = hierarchy.controller.absentData();
        if (hit)
            return absent.fetch(request.paddr, finish);
        own.l1d.miss(request, [this, request, finish, &absent] {
            if (lacksData(request))
                absent.fetch(request.paddr, finish);
            else
                finish();
        });
    }
};

} // namespace mtesim::quick
