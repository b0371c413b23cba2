#pragma once

#include <cstdint>
#include <map>

#include "model/arch/address.hh"

namespace mtesim::model
{

/** The address of each entry's value, by type, such as AT_HWCAP. */
using AuxiliaryVector = std::map<std::uint64_t, Addr>;

/**
 * Find the auxiliary vector on a new process's stack, after argc, the
 * arguments and the environment. `word_at` reads the guest's memory.
 */
template <typename ReadWord>
AuxiliaryVector
locateAuxiliaryVector(Addr sp, const ReadWord &word_at)
{
    Addr at = sp + 8 * (word_at(sp) + 2);
    while (word_at(at) != 0)
        at += 8;
    AuxiliaryVector values;
    for (at += 8; word_at(at) != 0; at += 16)
        values[word_at(at)] = at + 8;
    return values;
}

} // namespace mtesim::model
