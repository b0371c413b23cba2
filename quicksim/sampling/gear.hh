#pragma once

#include <cstdint>

namespace mtesim::quick
{

/** How closely a front end must follow a thread. */
enum class Gear : std::uint8_t
{
    /** Report only the lines of data that it uses. */
    Skim,
    /** Report its branches and its lines of code too. */
    Train,
    /** As Train, but a window is near, so the order of the lines matters. */
    LeadIn,
    /** Add each instruction to its slice. */
    Window,
};

} // namespace mtesim::quick
