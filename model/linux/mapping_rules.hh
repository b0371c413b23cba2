#pragma once

#include <optional>

#include "model/arch/exception.hh"
#include "model/linux/area_map.hh"
#include "model/linux/arguments.hh"
#include "model/linux/linux_abi.hh"

/** @file Linux's rules for the calls that map memory, and for PROT_MTE. */

namespace mtesim::model
{

/** The bits of a `prot` argument that are permissions, unlike PROT_MTE. */
constexpr int PermissionBits = PROT_READ | PROT_WRITE | PROT_EXEC;

/** On arm64, a page that has any permission can be read. */
constexpr bool
protectionPermits(int protection, Intent intent)
{
    return protection & (intent == Intent::Write     ? PROT_WRITE
                         : intent == Intent::Execute ? PROT_EXEC
                                                     : PermissionBits);
}

/** Whether mmap's or mprotect's `prot` argument has PROT_MTE. */
inline bool
asksForTags(const Arguments &call)
{
    return call.args[2] & abi::ProtMte;
}

/**
 * Whether what mmap maps may have PROT_MTE, now or later. Only anonymous
 * memory and tmpfs files may, and not in hugetlb pages.
 * @param host_fd The host's descriptor for the file, if there is one.
 */
bool mapsTaggableMemory(const Arguments &call, int host_fd);

/** The pages that hold these bytes, if `start` is aligned and they fit. */
std::optional<Range> pagesAt(Addr start, Addr size);

/**
 * The pages that the first two arguments of munmap, mprotect and their like
 * name. These calls ignore the address's tag, with or without the prctl.
 */
std::optional<Range> rangeArgument(const Arguments &call);

/** The checks that need only a call's arguments. @return An error, or 0. */
int checkMmap(const Arguments &call);
int checkMprotect(const Arguments &call);
int checkMremap(const Arguments &call);

} // namespace mtesim::model
