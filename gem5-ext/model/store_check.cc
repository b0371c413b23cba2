#include "model/store_check.hh"

#include <algorithm>

namespace mtesim::model
{

StoreCheck::StoreCheck(const Settings &settings, Counters &counters)
    : counters(counters),
      blocksCommit(settings.flag("store_check.blocks_commit")),
      latency(settings.number("store_check.cycles")),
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
    const auto commitAfter = [&](double start) {
        return std::max(store.couldCommit,
                        static_cast<Cycle>(start + latency));
    };

    const auto arrived = static_cast<double>(store.tagsArrived);
    double start = arrived;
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
