#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "model/arch/vector_access.hh"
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

/** As an operand for which 31 is XZR, and not SP. */
inline std::uint64_t
xOrZero(unsigned number)
{
    return number == Sp ? 0 : reg(number);
}

/** SVE's registers. FFR is predicate 16. */
model::Vector vector(unsigned number);
model::Predicate predicate(unsigned number);
void setPredicate(unsigned number, model::Predicate value);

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

/**
 * In a sampled run, each thread has a gate, which the emulator's generated
 * code consults so as not to call the engine.
 */
struct Gate
{
    /** A block calls the engine if it takes `count` to this or beyond. */
    static constexpr std::uint64_t Open = 1ULL << 62;

    /** As a block starts, it adds its length to `count` and sets `pc`. */
    std::uint64_t count;
    Addr pc;
    /** Whether the instructions within a block call the engine. */
    std::uint64_t follows;
};

/** `vcpu` is the emulator's number for a thread. A new thread moves gates. */
Gate &gate(unsigned vcpu);

/** A hint to the host that the guest is about to access an address. */
void expect(Addr address);

struct MappedFile
{
    Addr start, end, offset;
    /** Empty for anonymous memory. */
    std::string path;
    bool writable;
};

/** Whatever is mapped and can be read, by address, as the host sees it. */
std::vector<MappedFile> mappings();

/** Make private anonymous pages blank. */
void clear(Addr start, Addr size);

/**
 * Whether pages lie in one mapping of the host's. Those that the guest has as
 * one need not, if they were mapped at different times.
 */
bool isOneHostMapping(Addr start, Addr size);
/** Copy private anonymous pages into one host mapping, in the same place. */
void joinOnHost(Addr start, Addr size, int protection);

/**
 * Have the next access to a page raise SIGSEGV, once, though the guest has
 * this protection for it. `disarm` undoes that, if no access came.
 */
void arm(Addr page, int protection);
void disarm();

/** Have every signal that kills the program pass through the emulator. */
void interceptFatalSignals();

} // namespace mtesim::quick::guest
