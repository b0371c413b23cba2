#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace mtesim::model
{

/** FNV-1a of a guest's output, which is the same however that is divided. */
struct OutputChecksum
{
    std::uint64_t hash = 0xcbf29ce484222325, bytes = 0;

    void add(const std::vector<char> &data)
    {
        for (const unsigned char byte : data)
            hash = (hash ^ byte) * 0x100000001b3;
        bytes += data.size();
    }

    /** As mtesim's guest_record.py reads it. */
    std::string entry() const
    {
        return "output=" + std::to_string(bytes) + " " + std::to_string(hash);
    }
};

} // namespace mtesim::model
