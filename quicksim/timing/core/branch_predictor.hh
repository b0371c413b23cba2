#pragma once

#include <array>
#include <vector>

#include "quicksim/timing/instruction.hh"

namespace mtesim::quick
{

/**
 * A tournament of a local and a global predictor for directions, a table of
 * targets, another by path for indirect branches, and a return stack.
 */
class BranchPredictor
{
  public:
    /**
     * Predict the branch at `pc`, and learn that it went to `next`.
     * @return Whether the prediction was right.
     */
    bool predicts(const Instruction &branch, Addr pc, Addr next);

  private:
    static constexpr unsigned LocalEntries = 8192, GlobalEntries = 32768;
    static constexpr unsigned TargetEntries = 8192, PathEntries = 1024;

    bool predictsDirection(Addr index, bool taken);
    bool predictsIndirect(Addr index, Addr next);

    /** Two-bit counters, of which 2 and 3 mean taken, or global. */
    using Counters = std::vector<std::uint8_t>;
    Counters local = Counters(LocalEntries), global = Counters(GlobalEntries);
    Counters choice = Counters(GlobalEntries);
    std::vector<std::uint16_t> histories =
        std::vector<std::uint16_t>(LocalEntries);
    unsigned history = 0, path = 0;

    /** The low halves of addresses, which is all that differs in practice. */
    using Targets = std::vector<std::uint32_t>;
    Targets targets = Targets(TargetEntries),
            pathTargets = Targets(PathEntries);
    Counters usesPath = Counters(TargetEntries);

    std::array<Addr, 16> returns{};
    unsigned depth = 0;
};

} // namespace mtesim::quick
