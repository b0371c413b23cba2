#include "quicksim/timing/core/load_store_unit.hh"

#include <utility>

namespace mtesim::quick
{

LoadStoreUnit::LoadStoreUnit(Context &context, Hierarchy &hierarchy,
                             Activity &activity, const Params &params)
    : port(context, hierarchy, params.core, activity, params.span),
      pipeCycles(context.settings.count("l1d.latency_cycles") - 1),
      tagReader(port), calendar(params.span),
      stores(port, params.backlog, params.complete),
      loads(port, stores, params.backlog, params.span, params.complete)
{}

[[gnu::noinline]] void
LoadStoreUnit::translateDue()
{
    Transfer *next = std::exchange(calendar[port.now()].first, nullptr);
    while (next) {
        Transfer &transfer = *std::exchange(next, next->nextDue);
        const Addr vaddr = transfer.access.pointer.address();
        if (port.own.tlb.hit(Tlb::Data, vaddr)) {
            translated(transfer);
            continue;
        }
        port.own.tlb.miss(Tlb::Data, vaddr, [this, &transfer] {
            port.activity.thisCycle();
            translated(transfer);
        });
    }
}

void
LoadStoreUnit::translated(Transfer &transfer)
{
    transfer.translated = port.now();
    const Work work = transfer.inst->work;
    if (work == Work::Load || work == Work::Prefetch)
        loads.execute(transfer);
    else if (work == Work::Store)
        tagReader.start(transfer);
}

} // namespace mtesim::quick
