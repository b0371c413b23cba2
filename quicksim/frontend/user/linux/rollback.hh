#pragma once

#include <array>
#include <vector>

#include "quicksim/frontend/user/linux/signal_frame.hh"

namespace mtesim::quick
{

/**
 * Undoes the end of a block, for an access that cannot be made to fault in the
 * emulator. Memory and the general registers are restored, but not the vector
 * registers.
 */
class Rollback
{
  public:
    /** Start at the instruction at `pc`, which is about to execute. */
    explicit Rollback(Addr pc)
    {
        for (unsigned number = 0; number < registers.size(); ++number)
            registers[number] = number == guest::Pc ? pc : guest::reg(number);
    }

    /** Save the bytes that an access is about to overwrite. */
    void note(const Access &access)
    {
        Bytes old{access.pointer.address(), access.size, {}};
        if (access.writes() &&
            guest::read(old.address, old.data.data(), old.size))
            overwritten.push_back(old);
    }

    void restore(const SignalFrame &frame) const
    {
        for (auto old = overwritten.rbegin(); old != overwritten.rend(); ++old)
            guest::write(old->address, old->data.data(), old->size);
        for (unsigned number = 0; number < registers.size(); ++number)
            frame.setReg(number, registers[number]);
    }

  private:
    struct Bytes
    {
        Addr address;
        unsigned size;
        std::array<char, LineBytes> data;
    };

    std::array<std::uint64_t, guest::Pstate + 1> registers{};
    std::vector<Bytes> overwritten;
};

} // namespace mtesim::quick
