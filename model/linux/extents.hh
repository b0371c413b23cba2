#pragma once

#include <algorithm>
#include <iterator>
#include <map>

#include "model/arch/address.hh"

namespace mtesim::model
{

/**
 * The addresses that are in use, with adjacent ranges merged. A search for
 * room then visits the holes, and not each of a program's many mappings.
 */
class Extents
{
  public:
    void add(Addr start, Addr end)
    {
        remove(start, end);
        auto above = ends.lower_bound(start);
        if (above != ends.end() && above->first == end) {
            end = above->second;
            above = ends.erase(above);
        }
        if (above != ends.begin() && std::prev(above)->second == start)
            std::prev(above)->second = end;
        else if (start < end)
            ends.emplace(start, end);
    }

    void remove(Addr start, Addr end)
    {
        split(start);
        split(end);
        ends.erase(ends.lower_bound(start), ends.lower_bound(end));
    }

    /** The start of the lowest `size` free bytes from `floor` up. */
    Addr lowestRoom(Addr size, Addr floor) const
    {
        auto used = ends.upper_bound(floor);
        if (used != ends.begin())
            floor = std::max(floor, std::prev(used)->second);
        for (; used != ends.end() && used->first - floor < size; ++used)
            floor = used->second;
        return floor;
    }

    /**
     * The end of the highest `size` free bytes below `ceiling`. If no hole
     * between ranges is large enough, the start of the lowest range.
     */
    Addr highestRoom(Addr size, Addr ceiling) const
    {
        for (auto used = std::make_reverse_iterator(ends.lower_bound(ceiling));
             used != ends.rend(); ++used) {
            if (used->second <= ceiling && ceiling - used->second >= size)
                break;
            ceiling = used->first;
        }
        return ceiling;
    }

  private:
    void split(Addr at)
    {
        const auto above = ends.lower_bound(at);
        if (above == ends.begin() || std::prev(above)->second <= at)
            return;
        Addr &end = std::prev(above)->second;
        ends.emplace(at, end);
        end = at;
    }

    /** The end of each range, by its start. */
    std::map<Addr, Addr> ends;
};

} // namespace mtesim::model
