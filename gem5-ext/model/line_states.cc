#include "model/line_states.hh"

namespace mtesim::model
{

namespace
{

std::uint64_t
bitOf(Addr paddr)
{
    return 1ULL << (paddr % PageBytes / LineBytes);
}

} // namespace

void
LineStates::noteWrite(Addr paddr, Parts written)
{
    Frame &frame = frames[paddr / PageBytes];
    if (written.data)
        frame.dirtyData |= bitOf(paddr);
    if (written.tags)
        frame.dirtyTags |= bitOf(paddr);
}

Parts
LineStates::dirty(Addr paddr) const
{
    const auto found = frames.find(paddr / PageBytes);
    if (found == frames.end() || (found->second.dirtyTags & bitOf(paddr)) == 0)
        return DataOnly;
    return {(found->second.dirtyData & bitOf(paddr)) != 0, true};
}

void
LineStates::noteWriteBack(Addr paddr)
{
    const auto found = frames.find(paddr / PageBytes);
    if (found != frames.end()) {
        found->second.dirtyData &= ~bitOf(paddr);
        found->second.dirtyTags &= ~bitOf(paddr);
    }
}

void
LineStates::setLacksData(Addr paddr, bool lacks)
{
    if (lacks) {
        withoutData[paddr / PageBytes] |= bitOf(paddr);
        return;
    }
    const auto found = withoutData.find(paddr / PageBytes);
    if (found == withoutData.end())
        return;
    found->second &= ~bitOf(paddr);
    if (found->second == 0)
        withoutData.erase(found);
}

bool
LineStates::lacksData(Addr paddr) const
{
    if (withoutData.empty())
        return false;
    const auto found = withoutData.find(paddr / PageBytes);
    return found != withoutData.end() && (found->second & bitOf(paddr)) != 0;
}

void
LineStates::removeFrame(Addr paddr)
{
    frames.erase(paddr / PageBytes);
    withoutData.erase(paddr / PageBytes);
}

} // namespace mtesim::model
