#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "quicksim/timing/types.hh"

/**
 * @file
 * The emulator's view of the calling thread. This header and the events that
 * Executor takes are all that the engine knows of QEMU.
 */

namespace mtesim::quick::guest
{

/** Register numbers after X0 to X30. The PC is valid only in a system call. */
constexpr unsigned Sp = 31, Pc = 32, Pstate = 33;

std::uint64_t reg(unsigned number);
void setReg(unsigned number, std::uint64_t value);

/** These ignore permissions and tags, and fail only on unmapped memory. */
bool read(Addr address, void *data, std::size_t size);
bool write(Addr address, const void *data, std::size_t size);

template <typename T>
std::optional<T>
read(Addr address)
{
    T value;
    return read(address, &value, sizeof(value)) ? std::optional(value)
                                                : std::nullopt;
}

template <typename T>
bool
write(Addr address, const T &value)
{
    return write(address, &value, sizeof(value));
}

struct MappedFile
{
    Addr start, end, offset;
    std::string path;
};

/** The program, its libraries and whatever it has mapped, by address. */
std::vector<MappedFile> mappedFiles();

/** Have every signal that kills the program pass through the emulator. */
void interceptFatalSignals();

} // namespace mtesim::quick::guest
