#pragma once

#include <cstdint>
#include <string>

namespace mtesim::quick
{

using Picoseconds = std::int64_t;

/** One channel of a kind of DRAM, which moves a line in each burst. */
struct DramStandard
{
    const char *name;
    unsigned banks, bankGroups, rowBytes;

    /** From one column command to the next: in another group, and the same. */
    Picoseconds burst, sameGroup;
    /** From a read command to the end of its data. */
    Picoseconds readLatency;
    /** From a write command until its bank may be precharged. */
    Picoseconds writeRecovery;
    /** From a column command to one that goes the other way. */
    Picoseconds writeToRead, readToWrite;

    /** JEDEC's tRCD, tRP, tRAS, tRTP, tRRD, tFAW, tRFC and tREFI. */
    Picoseconds rcd, rp, ras, rtp, rrd, faw, rfc, refi;

    /** Each has an equal part of `banks`. Only energy tells ranks apart. */
    unsigned ranks = 1;
};

const DramStandard &dramStandard(const std::string &name);

} // namespace mtesim::quick
