#include "quicksim/sampling/replayer.hh"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <functional>

namespace mtesim::quick
{

namespace
{

using Demand = Processor::Demand;

/** How far ahead of a core its instructions are fed, as in a live run. */
constexpr unsigned FeedInstructions = 96;

} // namespace

Replayer::Replayer(const Settings &settings, const std::vector<CodeWord> &code)
    : context(settings), processor(context, settings.count("run.cpus")),
      code(code),
      playback(context, processor, this->code, {0, settings.count("run.cpus")})
{
    context.peek = [this](unsigned, Addr vaddr) {
        return playback.peek(vaddr);
    };
}

void
Replayer::warm(const History &history, bool in_region)
{
    constexpr std::size_t HostPrefetchDistance = 8;
    code.catchUp();
    processor.setTiming(false);
    playback.startWarming();
    for (std::size_t i = 0; i < history.size(); ++i) {
        playback.expect(
            history[std::min(i + HostPrefetchDistance, history.size() - 1)]);
        playback.warm(history[i], in_region);
    }
    playback.stopWarming();
}

void
Replayer::train(const Window &window)
{
    code.catchUp();
    processor.setTiming(true);
    for (const LateTouch &late : window.leadIn)
        playback.mapPage(late.touch);
    for (const Slice &slice : window.slices)
        playback.mapPages(slice);
    for (const LateTouch &late : window.leadIn) {
        if (late.pageFault)
            playback.unmapPage(late.touch.pointer());
    }

    Clock &clock = context.clock;
    const bool checks_stores = playback.checksStoresIn(window);
    const Cycle start = clock.now();
    std::uint32_t reached = window.leadInStart;
    const auto wait_until = [&](std::uint32_t when) {
        processor.pass(when - std::exchange(reached, when));
        const double gone = (when - window.leadInStart) * cyclesAnInstruction;
        clock.advanceTo(
            std::max(clock.now(), start + static_cast<Cycle>(gone)));
    };
    for (const auto &[touch, when, page_fault] : window.leadIn) {
        wait_until(when);
        if (page_fault)
            playback.mapPage(touch);
        if (touch.isData()) {
            Hierarchy::Private &own = processor.memory.of(touch.core());
            Request request =
                own.requestFor(touch.access(), 0, code.pcOf(touch));
            if (checks_stores && request.write &&
                touch.access().onTaggedPage())
                request.cause = Cause::StoreCheck;
            // To wait for its prefetches too would slow a stream down.
            bool arrived = own.l1d.hit(request);
            if (!arrived)
                own.l1d.miss(request, [&arrived] { arrived = true; });
            while (!arrived)
                clock.advanceTo(std::max(clock.nextEvent(), clock.now() + 1));
        }
        playback.warmCaches(touch);
    }
    wait_until(window.leadInEnd);
    clock.settle();
}

void
Replayer::warmCode(const Window &window)
{
    processor.setTiming(false);
    playback.warmCode(window);
}

std::vector<Measurement>
Replayer::time(const Window &window, const Options &options)
{
    code.catchUp();
    if (!processor.timing())
        processor.setTiming(true);

    std::vector<Cursor> cursors;
    for (const Slice &slice : window.slices) {
        playback.mapPages(slice);
        cursors.push_back({slice, options.measuresAll ? 0 : slice.warmUp,
                           cursors.size() == options.profiled});
        for (const Leg &leg : llvm::reverse(options.legs)) {
            if (leg.core == slice.core)
                cursors.back().marks.insert(
                    cursors.back().marks.end(),
                    {{leg.to, leg.handsOver}, {leg.from, leg.takesOver}});
        }
        processor.setDemand(slice.core, Demand::Hunger);
    }
    std::vector<Measurement> results(cursors.size());
    for (;; processor.run(Never)) {
        bool finished = true;
        for (std::size_t i = 0; i < cursors.size(); ++i) {
            Cursor &cursor = cursors[i];
            while (!cursor.finished && processor.demandMet(cursor.slice.core))
                serve(cursor, options, results[i]);
            finished &= cursor.finished;
        }
        if (finished)
            return results;
    }
}

void
Replayer::serve(Cursor &cursor, const Options &options, Measurement &result)
{
    if (cursor.at.fed >= cursor.start &&
        !std::exchange(cursor.measuring, true)) {
        cursor.began = soFar(cursor);
        if (cursor.profiled && !options.measuresAll)
            context.profile.take();
    }
    if (!passMarks(cursor, result))
        return processor.setDemand(cursor.slice.core, Demand::Drain);
    processor.setDemand(cursor.slice.core, Demand::Hunger);
    if (cursor.at.fed < cursor.slice.instructions)
        return feed(cursor);

    if (options.drains)
        processor.drain();
    const auto legs = result.legs;
    result = soFar(cursor);
    result.legs = legs;
    result.cycles -= cursor.began.cycles;
    result.instructions -= cursor.began.instructions;
    result.allInstructions -= cursor.began.allInstructions;
    std::transform(result.counters.begin(), result.counters.end(),
                   cursor.began.counters.begin(), result.counters.begin(),
                   std::minus<>());
    if (cursor.profiled)
        result.profile = context.profile.take();
    if (result.allInstructions > 0)
        cyclesAnInstruction = static_cast<double>(result.cycles) /
                              static_cast<double>(result.allInstructions);
    cursor.finished = true;
    processor.setDemand(cursor.slice.core, Demand::None);
}

bool
Replayer::passMarks(Cursor &cursor, Measurement &result) const
{
    auto &marks = cursor.marks;
    for (; !marks.empty() && cursor.at.fed >= marks.back().at;
         marks.pop_back()) {
        if (marks.back().drains && !processor.core(cursor.slice.core).empty())
            return false;
        // Subtract the start of a leg, and add its end.
        const std::uint64_t sign = marks.size() % 2 ? 1 : -1;
        result.legs.cycles += sign * context.clock.now();
        result.legs.instructions += sign * cursor.at.fed;
    }
    return true;
}

Measurement
Replayer::soFar(const Cursor &cursor) const
{
    Measurement now{context.clock.now(), cursor.at.fed, fedInAll, {}, {}};
    forEachCounter(context.counters,
                   [&](const char *, const char *, auto value) {
                       now.counters.push_back(value);
                   });
    return now;
}

void
Replayer::feed(Cursor &cursor)
{
    const Slice &slice = cursor.slice;
    const std::uint32_t before = cursor.at.fed;
    const std::uint32_t end = std::min(
        {before + FeedInstructions,
         cursor.measuring ? slice.instructions : cursor.start,
         cursor.marks.empty() ? slice.instructions : cursor.marks.back().at});
    while (cursor.at.fed < end)
        playback.feed(slice, cursor.at);
    fedInAll += cursor.at.fed - before;
}

} // namespace mtesim::quick
