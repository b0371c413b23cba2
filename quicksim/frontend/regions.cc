#include "quicksim/frontend/regions.hh"

#include <string>
#include <utility>

namespace mtesim::quick
{

Regions::Regions(Context &context, Meter &meter, Done stop)
    : context(context), meter(meter), stop(std::move(stop)),
      skip(std::stoull(context.settings.text("run.skip_insts"))),
      limit(std::stoull(context.settings.text("run.max_insts"))),
      hasMarkers(context.settings.flag("run.has_markers")),
      inRegion(!hasMarkers)
{
    update();
}

void
Regions::marker(bool begins)
{
    ++executed;
    // The launcher found no marker in the ELF file, so this marker is in a
    // library or in generated code. Discard what was measured before it.
    if (!std::exchange(hasMarkers, true))
        start.reset();
    finish();
    inRegion = begins;
    update();
}

void
Regions::advanceUntimedClock()
{
    meter.pass(executed - std::exchange(clocked, executed));
}

void
Regions::update()
{
    if (start && limit && executed - start->instructions >= limit) {
        finish();
        inRegion = false;
        if (!hasMarkers)
            return stop();
    }
    advanceUntimedClock();
    const bool skipping = executed < skip, measure = inRegion && !skipping;
    if (!measure) {
        meter.rest();
    } else if (!start) {
        meter.begin();
        context.counters = {};
        context.profile.take();
        start = {context.clock.now(), executed};
    }
    nextChange = skipping         ? skip
                 : start && limit ? start->instructions + limit
                                  : 0;
}

const std::vector<Region> &
Regions::finish()
{
    if (const auto began = std::exchange(start, std::nullopt)) {
        advanceUntimedClock();
        meter.end();
        done.push_back({context.clock.now() - began->cycle,
                        executed - began->instructions, context.counters,
                        context.profile.take()});
    }
    return done;
}

} // namespace mtesim::quick
