#pragma once

#include <map>
#include <string>
#include <vector>

namespace gem5::mte
{

/**
 * The corrections to gem5 where it differs from real cores and from Linux.
 * Each has a key in the section `refinements`, which `mtesim list keys`
 * describes, and `core.refinements` sets them all.
 */
struct Refinements
{
    /** From "key=value" strings, of which later ones override earlier ones. */
    explicit Refinements(const std::vector<std::string> &assignments)
    {
        const std::map<std::string, bool *> by_name{
            {"register_reads", &registerReads},
            {"bti", &bti},
            {"frame_reuse", &frameReuse},
            {"early_loads", &earlyLoads},
            {"store_addresses", &storeAddresses},
            {"forwarding_from_misses", &forwardingFromMisses},
            {"hits_under_full_mshrs", &hitsUnderFullMshrs},
            {"store_fences", &storeFences},
            {"vector_accesses", &vectorAccesses},
        };
        for (const std::string &assignment : assignments) {
            const std::string key = assignment.substr(0, assignment.find('='));
            for (const auto &[name, enabled] : by_name) {
                if (key == "core.refinements" || key == "refinements." + name)
                    *enabled = assignment == key + "=true";
            }
        }
    }

    bool registerReads = true, bti = true, frameReuse = true,
         earlyLoads = true;
    bool forwardingFromMisses = true, hitsUnderFullMshrs = true;
    bool storeFences = true, vectorAccesses = true, storeAddresses = true;
};

} // namespace gem5::mte
