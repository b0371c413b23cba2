#pragma once

#include <cstdint>

#include "model/arch/access.hh"
#include "model/uarch/tlb.hh"
#include "model/util/lru_sets.hh"
#include "model/util/settings.hh"
#include "model/util/time.hh"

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
using model::Never;
using model::PageBytes;
using model::Pointer;
using model::Settings;
using model::Tlb;

constexpr unsigned InstructionBytes = 4;

} // namespace mtesim::quick
