#include "quicksim/timing/mem/hierarchy.hh"

#include <string>
#include <utility>

#include "model/uarch/memory_share.hh"

namespace mtesim::quick
{

namespace
{

Cycle
l2Cycles(const Context &context)
{
    return context.settings.count("l2.latency_cycles") -
           context.settings.count("l1d.latency_cycles");
}

Cycle
l3Cycles(const Context &context)
{
    return context.clock.cyclesIn(context.settings.number("l3.latency_ns")) +
           context.settings.count("l3.latency_cycles");
}

Cache::Params
cacheParams(Context &context, model::Counters &counters,
            const std::string &level, Cycle latency = 0)
{
    const auto count = [&](const char *key) {
        return context.settings.count(level + key);
    };
    std::uint64_t &misses = level == "l1i"   ? counters.l1i_misses
                            : level == "l1d" ? counters.l1d_misses
                            : level == "l2"  ? counters.l2_misses
                                             : counters.l3_misses;
    return {count(".kib") * static_cast<unsigned>(1024 / LineBytes),
            count(".ways"),
            count(".mshrs"),
            latency,
            level == "l1d" ? count(".prefetch_degree") : 0,
            level[1] == '1',
            &misses};
}

Cache::Params
l3Params(Context &context)
{
    Cache::Params params =
        cacheParams(context, context.counters, "l3", l3Cycles(context));
    const unsigned ways = model::SystemCache::nearWays(context.settings);
    params.lines = params.lines / params.ways * ways;
    params.ways = ways;
    return params;
}

} // namespace

Hierarchy::Private::Private(Context &context, Level &below, Tlb::Tables tables,
                            model::AbsentData &absent, unsigned core,
                            model::Counters &misses)
    : core(core), l2(cacheParams(context, misses, "l2", l2Cycles(context)),
                     context.clock, below),
      l1i(cacheParams(context, misses, "l1i"), context.clock, l2),
      l1d(cacheParams(context, misses, "l1d"), context.clock, l2),
      l2Port(context, l2, core), tlb(context.settings, l2Port, tables),
      prefetcher(context.settings, context.countersOf(core), l2Port, tlb,
                 absent)
{}

Hierarchy::Hierarchy(Context &context, unsigned cores)
    : controller(context), context(context),
      tables(Tlb::Tables::atTopOf(controller.dataBytes())),
      flushCycles(l2Cycles(context) + l3Cycles(context)),
      isRateRun(model::MemoryShare::isRateRun(context.settings)),
      l3(l3Params(context), context.clock, controller),
      interconnect(
          context.clock, l3,
          context.clock.cyclesIn(context.settings.number("l3.snoop_ns"))),
      meshPort(context.clock, controller,
               cores == 1 || isRateRun ? static_cast<Level &>(l3)
                                       : interconnect)
{
    model::AbsentData &absent = controller.absentData();
    for (unsigned core = 0; core < cores; ++core) {
        Private &own = *privates.emplace_back(std::make_unique<Private>(
            context, meshPort,
            model::MemoryShare::tablesOf(context.settings, core, tables),
            absent, core,
            isRateRun ? context.countersOf(core) : context.counters));
        own.l1d.observer = [this, &own](const Request &request) {
            expectMiss(own, request.paddr);
            own.prefetcher.observe(request.pc, request.pointer);
        };
        if (cores > 1 && !isRateRun) {
            interconnect.attach(core, own.l1d);
            interconnect.attach(core, own.l2);
        }
    }
}

void
Hierarchy::expectMiss(Private &own, Addr paddr)
{
    own.l2.expect(paddr);
    l3.expect(paddr);
    context.lines.expect(paddr);
}

void
Hierarchy::expectVictims(unsigned core, Addr paddr)
{
    if (const auto line = of(core).l2.dirtyVictim(paddr))
        l3.expect(*line);
    if (const auto line = l3.dirtyVictim(paddr))
        context.lines.expect(*line);
}

bool
Hierarchy::cleanEverywhere(unsigned core, Addr line, bool invalidate)
{
    if (invalidate)
        controller.invalidate(line);
    bool dirty = false;
    for (const auto &own : privates) {
        if (isRateRun && own->core != core)
            continue;
        dirty |= own->l1d.clean(line, invalidate);
        dirty |= own->l2.clean(line, invalidate);
    }
    if (dirty)
        meshPort.carry(line);
    return l3.clean(line, invalidate) || dirty;
}

void
Hierarchy::flush(unsigned core, Addr line, bool invalidate, Done done)
{
    of(core).l1d.whenSettled(
        line, [this, core, line, invalidate, done = std::move(done)] {
            const bool dirty = cleanEverywhere(core, line, invalidate);
            context.clock.after(flushCycles, [this, line, dirty, done] {
                if (dirty)
                    controller.writeBack(line);
                controller.acknowledge(done);
            });
        });
}

void
Hierarchy::warmFlush(unsigned core, Addr line, bool invalidate)
{
    if (cleanEverywhere(core, line, invalidate))
        controller.writeBack(line);
}

void
Hierarchy::observeMisses(std::function<void(unsigned, Miss)> observer)
{
    meshPort.observer =
        [this, observer = std::move(observer)](const Request &request) {
            observer(request.core,
                     {lineOf(request.paddr), !l3.holds(request.paddr),
                      request.cause != Cause::Prefetch && request.pc != 0});
        };
}

void
Hierarchy::repeat(unsigned core, Miss miss)
{
    Private &own = of(core);
    own.l1i.clean(miss.line, true);
    const bool dirty = own.l1d.clean(miss.line, true);
    if (own.l2.clean(miss.line, true) || dirty)
        meshPort.writeBack(miss.line);
    if (miss.inL3Too && l3.clean(miss.line, true))
        controller.writeBack(miss.line);
    if (!miss.byDemand) {
        Request request{miss.line, 0, own.core};
        request.cause = Cause::Prefetch;
        own.l2.fetch(request, [] {});
    }
}

[[gnu::noinline]] void
Hierarchy::warmInFull(Private &own, const Access &access)
{
    own.tlb.warm(Tlb::Data, access.pointer.address());
    if (access.writes() && access.onTaggedPage())
        context.lines.noteWrite(access);
    warmPiece(own, access, 0);
    if (access.pieces[1].size)
        warmPiece(own, access, 1);
}

[[gnu::always_inline]] inline void
Hierarchy::warmPiece(Private &own, const Access &access, unsigned piece)
{
    const Request request = own.requestFor(access, piece, 0);
    own.l1d.warm(request);
    model::AbsentData &absent = controller.absentData();
    if (access.pieces[piece].tagged &&
        absent.usedBy(
            {request.paddr, request.purpose, request.overwritesLine}))
        absent.warm(request.paddr);
}

} // namespace mtesim::quick
