#pragma once

#include <array>
#include <cstdint>

#include "model/arch/address.hh"

namespace mtesim::model
{

/** Finds the instructions whose addresses are evenly spaced. */
class StreamTable
{
  public:
    static constexpr unsigned Certain = 4;

    struct Stream
    {
        Addr pc = 0;
        Pointer last;
        std::int64_t stride = 0;
        /** From 0, for no pattern, to Certain. */
        unsigned confidence = 0;
        /** For how many steps the pointer's tag has stayed, up to Certain. */
        unsigned sameTag = 0;
        /** Steps in this run, and a part of those before the last break. */
        unsigned run = 0;
    };

    const Stream &observe(Addr pc, Pointer pointer);

  private:
    std::array<Stream, 64> streams{};
};

} // namespace mtesim::model
