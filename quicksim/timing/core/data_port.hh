#pragma once

#include "model/checks/check_slots.hh"
#include "model/checks/read_ports.hh"
#include "quicksim/timing/core/activity.hh"
#include "quicksim/timing/core/transfer.hh"
#include "quicksim/timing/mem/hierarchy.hh"

namespace mtesim::quick
{

/** A core's way to memory, which its loads, stores and tag reads share. */
struct DataPort
{
    DataPort(Context &context, Hierarchy &hierarchy, unsigned core,
             Activity &activity, std::size_t span)
        : context(context), hierarchy(hierarchy), own(hierarchy.of(core)),
          activity(activity), slots(context.settings),
          readPorts(context.settings), bookedReads(span)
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

    /** Whether no other core, and no lack of slots, can get in a load's way.
     */
    bool isSteadyFor(const Transfer &load) const
    {
        return !own.l1d.sharedWithOthers &&
               (load.handling == model::Reporting::None || !slots.limited());
    }

    /** If a load would simply hit now, take it that it will, and use its line.
     */
    bool willHit(const Transfer &load)
    {
        const model::Piece &piece = load.access.pieces[0];
        return load.pieces() == 1 && isSteadyFor(load) &&
               !(piece.tagged && context.lines.lacksData(piece.paddr)) &&
               own.l1d.hitQuietly(piece.paddr);
    }

    /** Such a load will take a read port in this later cycle. */
    void bookReadPort(Cycle cycle)
    {
        Booking &booked = bookedReads[cycle];
        booked = {cycle, booked.cycle == cycle ? booked.count + 1 : 1};
    }

    bool portFreeForTagRead()
    {
        Booking &booked = bookedReads[now()];
        for (; booked.cycle == now() && booked.count > 0; --booked.count)
            readPorts.use(now());
        return readPorts.freeForTagRead(now());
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
    struct Booking
    {
        Cycle cycle;
        unsigned count;
    };

    Ring<Booking> bookedReads;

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
