#include "model/checks/forwarding.hh"

namespace mtesim::model
{

namespace
{

constexpr Addr WholeAddress = ~Addr{0};

/** Whether two accesses share a byte, going by the address bits in `mask`. */
bool
overlap(const Access &a, const Access &b, Addr mask)
{
    const Addr distance = a.pointer.address() - b.pointer.address();
    return (distance & mask) < b.size || (-distance & mask) < a.size;
}

Addr
maskOf(unsigned bits)
{
    return bits == 0 || bits >= 64 ? WholeAddress : (Addr{1} << bits) - 1;
}

} // namespace

const char *
nameOf(ForwardingBlock block)
{
    switch (block) {
    case ForwardingBlock::TagStore:
        return "a tag store";
    case ForwardingBlock::TagsDiffer:
        return "a store with another pointer tag";
    case ForwardingBlock::CheckedStore:
        return "a checked store";
    case ForwardingBlock::Alias:
        return "a checked store that aliases it";
    case ForwardingBlock::Late:
        return "a store that forwards late";
    case ForwardingBlock::Rule:
        return "a store that a plug-in does not forward from";
    default:
        return "nothing";
    }
}

Forwarding::Forwarding(const Settings &settings)
    : loadsPerCycle(settings.count("forwarding.loads_per_cycle")),
      flawCycles(settings.count("forwarding.checked_store_cycles")),
      checkedLoadCycles(settings.count("forwarding.checked_load_cycles")),
      forwards(settings.flag("forwarding.enabled")),
      allReadLine(settings.text("forwarding.reads_line") == "all"),
      checkedReadLine(settings.text("forwarding.reads_line") == "checked"),
      matchTags(settings.flag("forwarding.match_tags")),
      acrossTagStores(settings.flag("forwarding.across_tag_stores")),
      fromCheckedStores(settings.flag("forwarding.from_checked_stores")),
      synchronisedTags(settings.flag("proposal.synchronised_tags")),
      aliasMask(maskOf(settings.count("forwarding.alias_bits")))
{}

bool
Forwarding::overlaps(const Access &a, const Access &b)
{
    return overlap(a, b, WholeAddress);
}

bool
Forwarding::supplies(const Access &store, const Access &load)
{
    const Addr offset = load.pointer.address() - store.pointer.address();
    return store.writesData() && load.kind == AccessKind::Load &&
           offset < store.size && offset + load.size <= store.size;
}

ForwardingBlock
Forwarding::judge(const Side &load, const Side &store) const
{
    const bool overlaps = Forwarding::overlaps(load.access, store.access);
    const bool loadChecked = load.handling != Reporting::None;

    if (store.access.kind == AccessKind::TagStore) {
        // LDG's result is the tag, so LDG waits on every core.
        const bool needsTag = load.access.kind == AccessKind::TagLoad ||
                              synchronisedTags ||
                              (loadChecked && !acrossTagStores);
        return overlaps && needsTag ? ForwardingBlock::TagStore
                                    : ForwardingBlock::None;
    }
    if (load.access.kind == AccessKind::TagLoad || !forwards)
        return ForwardingBlock::None;

    if (overlaps && loadChecked && matchTags &&
        load.access.pointer.tag() != store.access.pointer.tag())
        return ForwardingBlock::TagsDiffer;

    if (isFlawed(store.handling)) {
        if (overlaps)
            return flawCycles > 0 ? ForwardingBlock::Late
                                  : ForwardingBlock::CheckedStore;
        if (overlap(load.access, store.access, aliasMask))
            return ForwardingBlock::Alias;
    }
    return overlaps && checkedLoadCycles > 0 &&
                   load.handling == Reporting::Sync
               ? ForwardingBlock::Late
               : ForwardingBlock::None;
}

} // namespace mtesim::model
