#pragma once

#include <cstdint>
#include <limits>

#include "model/arch/access.hh"
#include "model/tagstore/dram.hh"
#include "model/uarch/tlb.hh"
#include "model/util/lru_sets.hh"
#include "model/util/settings.hh"

namespace mtesim::quick
{

using model::Access;
using model::AccessKind;
using model::Addr;
using model::Cycle;
using model::Done;
using model::LineBytes;
using model::lineOf;
using model::LruSets;
using model::PageBytes;
using model::Pointer;
using model::Settings;
using model::Tlb;

/** A time that is not yet known, or that will not come. */
constexpr Cycle Never = std::numeric_limits<Cycle>::max();

constexpr unsigned InstructionBytes = 4;

} // namespace mtesim::quick
