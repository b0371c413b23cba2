#pragma once

#include <vector>

#include "quicksim/isa/decoder.hh"
#include "quicksim/run/site.hh"

namespace mtesim::quick
{

/** The blocks that the emulator has translated, each decoded once. */
class Translations
{
  public:
    /** @return The block's sites, which last until the second flush from now.
     */
    Site *add(Addr pc, const std::vector<std::uint32_t> &words)
    {
        std::vector<Site> &block = blocks.emplace_back();
        block.reserve(words.size());
        std::bitset<RegCount> bases_read;
        for (const std::uint32_t word : words) {
            const Instruction &inst = decoder.decode(word);
            const unsigned left = words.size() - block.size();
            const bool follows_own_result =
                !block.empty() && block.back().inst->hasOwnResult();
            block.push_back({&inst, pc, left,
                             inst.memory || inst.special != Special::None ||
                                 follows_own_result || left == 1,
                             false});
            pc += InstructionBytes;

            if (inst.memory && inst.memory->base <= Sp) {
                block.back().sharesBase = bases_read[inst.memory->base];
                bases_read[inst.memory->base] = !inst.memory->writesBack;
            }
            for (unsigned i = 0; i < inst.resultCount; ++i)
                bases_read.reset(inst.results[i]);
            if (inst.special == Special::Undefined) // QEMU may know better.
                bases_read.reset();
        }
        return block.data();
    }

    /** The emulator has forgotten them all, but a thread may still be in one.
     */
    void flush()
    {
        flushed = std::move(blocks);
        blocks.clear();
    }

  private:
    Decoder decoder;
    std::vector<std::vector<Site>> blocks, flushed;
};

} // namespace mtesim::quick
