#pragma once

#include <cstdint>
#include <limits>

#include "model/access.hh"
#include "model/dram.hh"
#include "model/lru_sets.hh"
#include "model/settings.hh"
#include "model/tlb.hh"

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
