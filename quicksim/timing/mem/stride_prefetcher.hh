#pragma once

#include <array>
#include <cstdlib>

#include "quicksim/timing/mem/level.hh"

namespace mtesim::quick
{

/** Finds instructions whose addresses are evenly spaced. */
class StridePrefetcher
{
  public:
    /**
     * Learn from a miss, or from the first use of a prefetched line.
     * @return The step to fetch ahead by, of a line or more; or 0.
     */
    std::int64_t observe(const Request &request)
    {
        Stream &stream =
            streams[request.pc / InstructionBytes % streams.size()];
        if (stream.pc != request.pc) {
            stream = {request.pc, request.paddr, 0, 0};
            return 0;
        }
        if (lineOf(request.paddr) == lineOf(stream.last))
            return 0;

        const auto stride =
            static_cast<std::int64_t>(request.paddr - stream.last);
        stream.last = request.paddr;
        // The first accesses to successive lines are not quite evenly spaced.
        if (std::abs(stride - stream.stride) < Line &&
            (stride ^ stream.stride) >= 0) {
            stream.confidence = std::min(stream.confidence + 1, Certain);
        } else if (stream.confidence > 0) {
            --stream.confidence;
        }
        if (stream.confidence == 0) {
            stream.stride = stride;
            return 0;
        }
        return std::abs(stream.stride) >= Line ? stream.stride
               : stream.stride < 0             ? -Line
                                               : Line;
    }

  private:
    static constexpr std::int64_t Line = LineBytes;
    /** So that a stream survives the jump to its next physical page. */
    static constexpr unsigned Certain = 3;

    struct Stream
    {
        Addr pc, last;
        std::int64_t stride;
        unsigned confidence;
    };

    std::array<Stream, 64> streams{};
};

} // namespace mtesim::quick
