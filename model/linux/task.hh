#pragma once

#include "model/linux/linux_abi.hh"

namespace mtesim::model
{

/** What Linux keeps for each thread, apart from its signals and registers. */
struct Task
{
    /** The thread ID that the guest is told. */
    int tid = 0;
    /** The last value given to PR_SET_TAGGED_ADDR_CTRL. */
    std::uint64_t taggedAddrCtrl = 0;
    /** The futex to clear and wake when the thread exits, if not null. */
    Pointer clearTid;

    /** Whether the tagged address ABI lets a system call use the pointer. */
    bool accepts(Pointer pointer) const
    {
        return !pointer.hasTopByte() ||
               (taggedAddrCtrl & abi::PrTaggedAddrEnable);
    }
};

} // namespace mtesim::model
