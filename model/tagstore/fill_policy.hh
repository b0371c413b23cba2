#pragma once

#include "model/arch/tag_memory.hh"
#include "model/tagstore/line_states.hh"
#include "model/tagstore/tag_store.hh"

namespace mtesim::model
{

/** Why the last-level cache missed. */
enum class FillPurpose : std::uint8_t
{
    Data,        ///< Anything but the two below, prefetches included.
    Tags,        ///< LDG, STG or ST2G, which touch no data.
    ReplaceTags, ///< DC GVA, which needs nothing of the old line.
};

inline FillPurpose
purposeOf(const Access &access)
{
    if (!access.tagOp || access.writesData())
        return FillPurpose::Data;
    return access.tagOp == TagOp::DcGva ? FillPurpose::ReplaceTags
                                        : FillPurpose::Tags;
}

/** Decides which halves of a line a fill or a write-back moves. */
class FillPolicy
{
  public:
    FillPolicy(const Settings &settings, const TagMemory &tags,
               LineStates &lines, const TagStore &store)
        : tags(tags), lines(lines), store(store),
          tagOnlyFills(settings.flag("tagstore.tag_only_fills"))
    {}

    /** What to fetch. Asking again, as a retried request does, is harmless. */
    Parts fill(Addr line, FillPurpose purpose)
    {
        lines.noteFill(line);
        if (!tags.hasFrame(line))
            return DataOnly;
        Parts wanted = DataAndTags;
        if (tagOnlyFills && purpose != FillPurpose::Data)
            wanted = {false, purpose == FillPurpose::Tags};
        const Parts parts = store.supplies(wanted);
        lines.setLacksData(line, !parts.data);
        return parts;
    }

    Parts writeBack(Addr line) const
    {
        return store.carries(lines.dirty(line), lines.held(line));
    }

  private:
    const TagMemory &tags;
    LineStates &lines;
    const TagStore &store;
    const bool tagOnlyFills;
};

} // namespace mtesim::model
