#include "model/checks/store_check.hh"

#include <algorithm>
#include <utility>

namespace mtesim::model
{

StoreCheck::StoreCheck(const Settings &settings, Counters &counters)
    : counters(counters),
      blocksCommit(settings.flag("store_check.blocks_commit")),
      integerCycles(settings.number("store_check.cycles")),
      vectorCycles(integerCycles +
                   settings.number("store_check.vector_cycles")),
      restartCycles(settings.number("store_check.restart_cycles")),
      missCycles(settings.number("store_check.miss_cycles")),
      pace(settings.number("store_check.rate")),
      freeAt(settings.count("store_check.in_flight"))
{}

bool
StoreCheck::readsLine(const Access &store, unsigned piece)
{
    const Piece &part = store.pieces.at(piece);
    return part.tagged && (!store.continuation || part.paddr % LineBytes == 0);
}

Cycle
StoreCheck::check(const Store &store)
{
    const double latency =
        (store.vectorData ? vectorCycles : integerCycles) +
        (std::exchange(interrupted, false) ? restartCycles : 0);
    const auto commitAfter = [&](double start) {
        return std::max(store.couldCommit,
                        static_cast<Cycle>(start + latency));
    };

    // A store that missed is replayed, the later the longer it has waited.
    const auto waited = static_cast<double>(
        store.tagsArrived - std::min(store.tagsMissed, store.tagsArrived));
    const double arrived =
        static_cast<double>(store.tagsArrived) + std::min(missCycles, waited);
    double start = pace.take(arrived);
    if (!freeAt.empty()) {
        start = std::max(start, freeAt[next]);
        freeAt[next] = start + latency;
        next = (next + 1) % freeAt.size();
    }

    const Cycle alone = commitAfter(arrived), inTurn = commitAfter(start);
    ++counters.store_checks;
    counters.serialised_checks += start > arrived ? 1 : 0;
    counters.store_check_stall_cycles += alone - store.couldCommit;
    counters.serialisation_stall_cycles += inTurn - alone;
    return inTurn;
}

} // namespace mtesim::model
