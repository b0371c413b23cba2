#pragma once

#include <bitset>
#include <limits>
#include <optional>

#include "compat/minor_stages.hh"
#include "isa/core.hh"

namespace gem5::mte
{

/** An instruction or micro-op on the Minor core, from issue to commit. */
struct MinorOperation
{
    static constexpr model::Cycle Unknown =
        std::numeric_limits<model::Cycle>::max();

    InstSeqNum seqNum() const { return inst->id.execSeqNum; }
    bool loadsTag() const
    {
        return access && access->kind == model::AccessKind::TagLoad;
    }
    bool checked() const { return handling != model::Reporting::None; }

    MinorStages::Inst inst;
    model::Cycle executed = Unknown;
    /** When its results can be used. */
    model::Cycle done = Unknown;

    /** A prefetch has none. */
    std::optional<model::Access> access;
    model::Reporting handling = model::Reporting::None;
    /** The access, until memory has answered it. */
    MinorStages::Transfer *transfer = nullptr;
    /** Those of its results that younger operations have written since. */
    std::bitset<64> overwritten;

    /** A store that must pass its check before it commits. */
    bool awaitsCheck = false;
    /** The lines and translations that it needs before it commits. */
    unsigned awaited = 0;
    model::Cycle tagsArrived = 0;
};

} // namespace gem5::mte
