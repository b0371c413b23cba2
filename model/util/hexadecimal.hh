#pragma once

#include <string>

namespace mtesim::model
{

/** Two digits for each byte, as Python's bytes.fromhex() takes them. */
inline std::string
inHexadecimal(const std::string &bytes)
{
    std::string digits;
    for (const unsigned char byte : bytes) {
        digits += "0123456789abcdef"[byte / 16];
        digits += "0123456789abcdef"[byte % 16];
    }
    return digits;
}

} // namespace mtesim::model
