#pragma once

#include <array>
#include <cstdint>

#include "model/arch/address.hh"

namespace mtesim::model
{

/** A PC-indexed table that detects the strides of loads and stores. */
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
        /** Steps since the pointer tag last changed, up to Certain. */
        unsigned sameTag = 0;
        /** Steps at this stride. A break divides the count by four. */
        unsigned run = 0;
    };

    const Stream &observe(Addr pc, Pointer pointer);

  private:
    std::array<Stream, 64> streams{};
};

} // namespace mtesim::model
