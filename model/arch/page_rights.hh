#pragma once

#include <cstdint>

#include "model/arch/exception.hh"

namespace mtesim::model
{

/** What a core's state adds to a permission check. */
struct Privilege
{
    /** 0 for user mode, and for the kernel's LDTR and STTR. */
    unsigned level = 0;
    /** PSTATE.PAN, which keeps the kernel's data accesses off user pages. */
    bool pan = false;
};

/** The permissions that a page's descriptors give, at every level together. */
struct PageRights
{
    bool user = true, writable = true;
    bool userExecutes = true, kernelExecutes = true;
    /** The access flag. No access is allowed until the kernel sets it. */
    bool accessed = true;

    void restrictByTable(std::uint64_t descriptor)
    {
        kernelExecutes &= !(descriptor >> 59 & 1);
        userExecutes &= !(descriptor >> 60 & 1);
        user &= !(descriptor >> 61 & 1);
        writable &= !(descriptor >> 62 & 1);
    }

    void restrictByLeaf(std::uint64_t descriptor)
    {
        user &= descriptor >> 6 & 1;
        writable &= !(descriptor >> 7 & 1);
        accessed = descriptor >> 10 & 1;
        kernelExecutes &= !(descriptor >> 53 & 1) && !(user && writable);
        userExecutes &= !(descriptor >> 54 & 1);
    }

    bool allow(Intent intent, Privilege by) const
    {
        if (intent == Intent::Execute)
            return accessed && (by.level ? kernelExecutes : userExecutes);
        const bool reaches = by.level ? !(by.pan && user) : user;
        return accessed && reaches && (writable || intent == Intent::Read);
    }
};

} // namespace mtesim::model
