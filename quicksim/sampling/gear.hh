#pragma once

#include <cstdint>

namespace mtesim::quick
{

/** How closely a front end must follow a thread. */
enum class Gear : std::uint8_t
{
    /** Report only the lines of data that it uses. */
    Skim,
    /** A window is near: report its branches and its lines of code too. */
    LeadIn,
    /** Add each instruction to its slice. */
    Window,
};

} // namespace mtesim::quick
