#pragma once

#include <array>
#include <cstdint>

#include "model/arch/address.hh"
#include "model/linux/call_numbers.hh"

namespace mtesim::model
{

/** A system call as the program asked for it: X8, and X0 to X5. */
struct Arguments
{
    std::uint64_t number = 0;
    std::array<std::uint64_t, 6> args{};

    int integer(unsigned index) const
    {
        return static_cast<int>(args.at(index));
    }
    Pointer pointer(unsigned index) const { return Pointer(args.at(index)); }
};

} // namespace mtesim::model
