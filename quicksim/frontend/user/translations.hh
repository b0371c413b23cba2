#pragma once

#include <utility>
#include <vector>

#include "quicksim/frontend/decode/decoder.hh"
#include "quicksim/frontend/user/site.hh"

namespace mtesim::quick
{

/** The blocks that the emulator has translated, each decoded once. */
class Translations
{
  public:
    /** @return The block's sites, which are valid until the second flush. */
    Site *add(Addr pc, const std::vector<std::uint32_t> &words)
    {
        std::vector<Site> &block = blocks.emplace_back();
        block.reserve(words.size());
        RegisterSet changed = 0;
        for (const std::uint32_t word : words) {
            const Instruction &inst = decoder.decode(word);
            const unsigned left = words.size() - block.size();
            const bool follows_own_result =
                !block.empty() && block.back().inst->hasOwnResult();
            const bool watched = inst.memory ||
                                 inst.special != Special::None ||
                                 follows_own_result || left == 1;
            block.push_back({&inst, pc, left, watched,
                             watched ? std::exchange(changed, 0) : 0,
                             changedBy(inst)});
            if (!watched)
                changed |= block.back().changedAfter;
            pc += InstructionBytes;
        }
        return block.data();
    }

    /** QEMU has dropped every block, but a thread may still be running one. */
    void flush()
    {
        flushed = std::move(blocks);
        blocks.clear();
    }

  private:
    static RegisterSet changedBy(const Instruction &inst)
    {
        // A system call, or an instruction LLVM lacks, may write any register.
        if (inst.special != Special::None)
            return ~RegisterSet{0};
        RegisterSet changed = 0;
        for (unsigned i = 0; i < inst.resultCount; ++i)
            changed |= inst.results[i] <= Sp ? 1U << inst.results[i] : 0;
        return inst.sequel ? changed | changedBy(*inst.sequel) : changed;
    }

    Decoder decoder;
    std::vector<std::vector<Site>> blocks, flushed;
};

} // namespace mtesim::quick
