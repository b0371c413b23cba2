#pragma once

#include <istream>
#include <string>
#include <vector>

#include "quicksim/timing/types.hh"

namespace mtesim::quick
{

/** Read the launcher's settings, which are NUL-terminated KEY=VALUE strings.
 */
inline Settings
readSettings(std::istream &in)
{
    std::vector<std::string> assignments;
    for (std::string text; std::getline(in, text, '\0');)
        assignments.push_back(text);
    return Settings(assignments);
}

} // namespace mtesim::quick
