#include "quicksim/timing/mem/dram_standards.hh"

#include <array>
#include <stdexcept>

namespace mtesim::quick
{

namespace
{

// The figures are those of the gem5 presets that configs/mte_parts/memory.py
// names, so that both engines have the same parts. Ranks count as more banks.
// clang-format off
constexpr std::array<DramStandard, 4> Standards{{
    {"lpddr5-6400", 16, 4, 2048,  5000, 10000, 28750, 62750, 35000, 8750,
     18000, 18000, 42000, 4590, 5000, 20000, 210000, 3900000},
    {"ddr5-4400",   32, 8, 1024,  3632,  5000, 18177, 47269, 33406, 6129,
     14545, 14545, 32000, 7500, 3632, 14545, 295000, 3900000},
    {"ddr5-6400",   32, 8, 1024,  2496,  5000, 16871, 46247, 32498, 4212,
     14375, 14375, 32000, 7500, 2496, 10000, 295000, 3900000},
    {"ddr4-2400",   32, 4, 8192,  3332,  5000, 17492, 32492, 22492, 4998,
     14160, 14160, 32000, 7500, 3332, 21000, 350000, 7800000, 2},
}};
// clang-format on

} // namespace

const DramStandard &
dramStandard(const std::string &name)
{
    for (const DramStandard &standard : Standards) {
        if (name == standard.name)
            return standard;
    }
    throw std::invalid_argument("no DRAM standard is called " + name);
}

} // namespace mtesim::quick
