#include "quicksim/frontend/user/regions.hh"

#include <string>
#include <utility>

namespace mtesim::quick
{

Regions::Regions(Context &context, Processor &processor, Done stop)
    : context(context), processor(processor), stop(std::move(stop)),
      skip(std::stoull(context.settings.text("run.skip_insts"))),
      bound(std::stoull(context.settings.text("run.max_insts"))),
      marked(context.settings.flag("run.has_markers")), wanted(!marked)
{
    update();
}

void
Regions::marker(bool begins)
{
    ++executed;
    // It is in a library, or code made at run time; so that was no region.
    if (!std::exchange(marked, true))
        start.reset();
    finish();
    wanted = begins;
    update();
}

void
Regions::settleClock()
{
    if (!processor.timing())
        context.clock.advanceTo(context.clock.now() + executed - clocked);
    clocked = executed;
}

void
Regions::update()
{
    if (start && bound && executed - start->instructions >= bound) {
        finish();
        wanted = false;
        if (!marked)
            return stop();
    }
    settleClock();
    const bool skipping = executed < skip, measure = wanted && !skipping;
    if (measure != processor.timing())
        processor.setTiming(measure);
    if (measure && !start) {
        processor.drain();
        context.counters = {};
        context.profile.take();
        start = {context.clock.now(), executed};
    }
    nextChange = skipping         ? skip
                 : start && bound ? start->instructions + bound
                                  : 0;
}

const std::vector<Region> &
Regions::finish()
{
    if (const auto began = std::exchange(start, std::nullopt)) {
        processor.drain();
        done.push_back({context.clock.now() - began->cycle,
                        executed - began->instructions, context.counters,
                        context.profile.take()});
    }
    return done;
}

} // namespace mtesim::quick
