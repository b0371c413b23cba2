#pragma once

#include "model/checks/check_unit.hh"
#include "quicksim/timing/core/activity.hh"
#include "quicksim/timing/core/bookings.hh"
#include "quicksim/timing/core/transfer.hh"
#include "quicksim/timing/mem/hierarchy.hh"

namespace mtesim::quick
{

/** A core's port to its L1 data cache, which its loads, stores and tag reads
 * share. */
struct DataPort
{
    DataPort(Context &context, Hierarchy &hierarchy, unsigned core,
             Activity &activity, std::size_t span)
        : context(context), hierarchy(hierarchy), own(hierarchy.of(core)),
          activity(activity),
          checks({context.settings, context.countersOf(core), context.trace,
                  core}),
          bookedReads(span)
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
        return hitsQuietly(transfer.access.pieces[piece],
                           transfer.access.writes()) ||
               request(transfer, piece, done);
    }

    /** Whether an access hits, with nothing to do but to touch its line. */
    [[gnu::always_inline]] bool hitsQuietly(const model::Piece &piece,
                                            bool write)
    {
        return !(piece.tagged && context.lines.lacksData(piece.paddr)) &&
               own.l1d.hitQuietly(piece.paddr, write);
    }

    /** Whether neither another core nor a lack of slots can delay a load. */
    bool isSteadyFor(const Transfer &load) const
    {
        return !own.l1d.sharedWithOthers &&
               (!load.checked() || !checks.slots.limited());
    }

    /** If a load would hit now, assume that it will, and touch its line. */
    bool willHit(const Transfer &load)
    {
        return load.pieces() == 1 && isSteadyFor(load) &&
               hitsQuietly(load.access.pieces[0], false);
    }

    /** Reserve a read port for a load that was resolved ahead of time. */
    void bookReadPort(Cycle cycle) { bookedReads.add(cycle); }

    /** Tell CheckUnit of the read ports that were reserved for this cycle. */
    void useBookedPorts()
    {
        for (unsigned n = bookedReads.take(now()); n > 0; --n)
            checks.ports.use(now());
    }

    Context &context;
    Hierarchy &hierarchy;
    Hierarchy::Private &own;
    Activity &activity;
    model::CheckUnit checks;

  private:
    Bookings bookedReads;

    bool lacksData(const Request &request)
    {
        return hierarchy.controller.absentData().usedBy(
            {request.paddr, request.purpose, request.overwritesLine});
    }

    template <typename Callback>
    [[gnu::noinline]] bool request(const Transfer &transfer, unsigned piece,
                                   Callback done)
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

    template <typename Callback>
    void wait(const Request &request, bool hit, Callback done)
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
