#pragma once

#include <functional>
#include <limits>

#include "model/arch/address.hh"

namespace mtesim::model
{

/** A cycle that is not yet known, or that will not come. */
constexpr Cycle Never = std::numeric_limits<Cycle>::max();

/** A callback for the end of a request. */
using Done = std::function<void()>;

} // namespace mtesim::model
