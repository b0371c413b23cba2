#include "model/uarch/stream_table.hh"

#include <algorithm>
#include <cstdlib>

namespace mtesim::model
{

namespace
{

constexpr std::int64_t Line = LineBytes;
constexpr unsigned LongRun = 256;

bool
continues(std::int64_t stride, std::int64_t step)
{
    if (stride == 0 || (stride ^ step) < 0)
        return false;
    // The first accesses to successive lines are not quite evenly spaced, and
    // a step that hits in the L1 is not seen.
    return std::abs(step - stride) < Line || step == 2 * stride;
}

} // namespace

const StreamTable::Stream &
StreamTable::observe(Addr pc, Pointer pointer)
{
    Stream &stream = streams[pc / 4 % streams.size()];
    if (stream.pc != pc)
        return stream = {pc, pointer};
    if (lineOf(pointer.address()) == lineOf(stream.last.address()))
        return stream;

    const auto step =
        static_cast<std::int64_t>(pointer.address() - stream.last.address());
    stream.sameTag = pointer.tag() == stream.last.tag()
                         ? std::min(stream.sameTag + 1, Certain)
                         : 0;
    stream.last = pointer;
    const bool steady = continues(stream.stride, step);
    stream.run = steady ? std::min(stream.run + 1, LongRun) : stream.run / 4;
    stream.confidence = steady ? std::min(stream.confidence + 1, Certain)
                               : std::max(stream.confidence, 1U) - 1;
    if (stream.confidence == 0)
        stream.stride = step;
    return stream;
}

} // namespace mtesim::model
