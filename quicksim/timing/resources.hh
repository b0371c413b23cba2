#pragma once

#include <cstdint>

namespace mtesim::quick
{

/**
 * Numbers of the things that an instruction takes at dispatch and gives back
 * at commit. They share one word, so that a core counts them all at once.
 */
class Resources
{
  public:
    enum Kind : std::uint8_t
    {
        RobEntry,
        LoadQueueEntry,
        IntegerRegister,
        VectorRegister,
    };

    /** Each kind's total must stay below 32,768. */
    constexpr Resources(Kind kind, unsigned count = 1)
        : counts(std::uint64_t{count} << FieldBits * kind)
    {}

    /** Whether there are at least as many of each kind as are wanted. */
    bool cover(Resources wanted) const
    {
        return ((counts - wanted.counts) & SignBits) == 0;
    }

    void operator+=(Resources other) { counts += other.counts; }
    void operator-=(Resources other) { counts -= other.counts; }

  private:
    static constexpr unsigned FieldBits = 16;
    static constexpr std::uint64_t SignBits = 0x8000800080008000;

    std::uint64_t counts;
};

} // namespace mtesim::quick
