#include "model/checks/tag_op_rates.hh"

#include <algorithm>
#include <string>
#include <utility>

namespace mtesim::model
{

TagOpRates::TagOpRates(const Settings &settings, Counters &counters)
    : counters(counters), newLineOccupancy(Pace::intervalOf(
                              settings.number("tag_ops.dc_new_line_rate")))
{
    if (!settings.flag("mte.timing"))
        return;
    for (unsigned op = 0; op < RatedOps; ++op) {
        const std::string name = nameOf(static_cast<TagOp>(op));
        occupancy[op] =
            Pace::intervalOf(settings.number("tag_ops." + name + "_rate"));
    }
}

Cycle
TagOpRates::pass(const Instruction &inst)
{
    const auto op = static_cast<unsigned>(inst.op);
    if (op >= RatedOps)
        return inst.couldCommit;

    Pace &pipe = pipes[std::min(op, static_cast<unsigned>(TagOp::Stg))];
    const double start =
        inst.op >= TagOp::DcGva && newLineOccupancy > 0
            ? startBlock(inst)
            : pipe.take(static_cast<double>(inst.executed), occupancy[op]);

    const Cycle commit = std::max(inst.couldCommit, static_cast<Cycle>(start));
    counters.tag_op_stall_cycles += commit - inst.couldCommit;
    return commit;
}

double
TagOpRates::startBlock(const Instruction &inst)
{
    const double whole = occupancy[static_cast<unsigned>(inst.op)];
    auto ready = static_cast<double>(inst.executed);
    if (std::exchange(lastBlock, inst.line) == inst.line)
        ready = std::max(ready, lastBlockDone);
    const double start =
        pipes.back().take(ready, std::min(whole, newLineOccupancy));
    lastBlockDone = start + whole;
    return start;
}

} // namespace mtesim::model
