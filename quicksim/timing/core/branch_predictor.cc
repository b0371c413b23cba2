#include "quicksim/timing/core/branch_predictor.hh"

#include <utility>

namespace mtesim::quick
{

namespace
{

/** @return What the counter said before it was moved. */
bool
train(std::uint8_t &counter, bool up)
{
    // A table of next values, since a branch here would be hard on the host.
    constexpr std::array<std::uint8_t, 8> Next{0, 1, 0, 2, 1, 3, 2, 3};
    return std::exchange(counter, Next[2 * counter + up]) >= 2;
}

bool
retarget(std::uint32_t &target, Addr next)
{
    return std::exchange(target, next) == static_cast<std::uint32_t>(next);
}

} // namespace

bool
BranchPredictor::predicts(const Instruction &branch, Addr pc, Addr next)
{
    const Addr index = pc / InstructionBytes;
    const bool taken = next != pc + InstructionBytes;
    bool right = true;
    if (branch.branch == Branch::Return) {
        right = returns[--depth % returns.size()] == next;
    } else if (branch.branch == Branch::Indirect) {
        right = predictsIndirect(index, next);
    } else {
        if (branch.branch == Branch::Conditional)
            right = predictsDirection(index, taken);
        if (taken)
            right &= retarget(targets[index % TargetEntries], next);
    }
    if (branch.calls)
        returns[depth++ % returns.size()] = pc + InstructionBytes;
    return right;
}

bool
BranchPredictor::predictsDirection(Addr index, bool taken)
{
    std::uint16_t &own = histories[index % LocalEntries];
    const unsigned shared = (history ^ index) % GlobalEntries;
    const bool local_says = train(local[(own ^ index) % LocalEntries], taken);
    const bool global_says = train(global[shared], taken);
    own = own << 1 | taken;
    history = history << 1 | taken;
    if (local_says == global_says)
        return local_says == taken;
    const bool trusts_global = train(choice[shared], global_says == taken);
    return (trusts_global ? global_says : local_says) == taken;
}

bool
BranchPredictor::predictsIndirect(Addr index, Addr next)
{
    const bool by_pc = retarget(targets[index % TargetEntries], next);
    const bool by_path =
        retarget(pathTargets[(index ^ path) % PathEntries], next);
    path = path << 3 ^ next / InstructionBytes ^ next >> 7;
    if (by_pc == by_path)
        return by_pc;
    return train(usesPath[index % TargetEntries], by_path) ? by_path : by_pc;
}

} // namespace mtesim::quick
