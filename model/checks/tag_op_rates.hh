#pragma once

#include <array>

#include "model/arch/address.hh"
#include "model/arch/encoding.hh"
#include "model/util/counters.hh"
#include "model/util/pace.hh"
#include "model/util/settings.hh"

namespace mtesim::model
{

/**
 * The throughput of tag instructions. IRG has a pipe, LDG has one, and all
 * the tag stores share a third; each instruction occupies its pipe for the
 * reciprocal of its rate. DC GVA and DC GZVA may be quicker over new lines
 * than when each waits for the one before to finish with the same line.
 */
class TagOpRates
{
  public:
    TagOpRates(const Settings &settings, Counters &counters);

    struct Instruction
    {
        TagOp op;
        Cycle executed;
        /** When the instruction would have committed with its pipe free. */
        Cycle couldCommit;
        Addr line = 0;
    };

    /** Pass the next instruction in order. @return Its commit cycle. */
    Cycle pass(const Instruction &inst);

  private:
    /** The rest of TagOp runs at the rate of ordinary instructions. */
    static constexpr unsigned RatedOps =
        static_cast<unsigned>(TagOp::DcGzva) + 1;

    /** @return When a DC GVA or DC GZVA starts. */
    double startBlock(const Instruction &inst);

    Counters &counters;
    const double newLineOccupancy;
    Addr lastBlock = 0;
    double lastBlockDone = 0;
    std::array<double, RatedOps> occupancy{};
    std::array<Pace, 3> pipes;
};

} // namespace mtesim::model
