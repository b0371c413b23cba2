#include "quicksim/sampling/legs.hh"

#include <algorithm>
#include <cmath>

namespace mtesim::quick
{

std::vector<Leg>
legsOf(const Window &window, const std::vector<ThreadClocks::Visit> &path)
{
    std::vector<Leg> legs;
    const Slice *first = path.empty() ? nullptr : window.sliceOf(path[0].core);
    if (!first)
        return legs;
    // On the threads' clocks, from the start of the visit at hand.
    double start = std::min(window.warmUp, first->wanted / 2) * path[0].pace,
           end = first->wanted * path[0].pace;
    for (const ThreadClocks::Visit &visit : path) {
        const Slice *slice = window.sliceOf(visit.core);
        if (!slice)
            break;
        const auto length = static_cast<double>(visit.instructions);
        const auto place = [&](double time) {
            const double at =
                visit.offset +
                std::clamp(std::round(time / visit.pace), 0.0, length);
            return static_cast<std::uint32_t>(
                std::min<double>(at, slice->instructions));
        };
        const std::uint32_t from = place(start), to = place(end);
        if (from < to)
            legs.push_back({visit.core, from, to, visit.pace,
                            &visit != &path.front() && from == visit.offset,
                            &visit != &path.back() &&
                                to == visit.offset + visit.instructions});
        start -= length * visit.pace;
        end -= length * visit.pace;
    }
    return legs;
}

} // namespace mtesim::quick
