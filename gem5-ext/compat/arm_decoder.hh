#pragma once

#include <optional>
#include <utility>

#include "arch/arm/decoder.hh"

namespace gem5::mte
{

/** gem5's Arm decoder, opened up so that a subclass can decode some words. */
class A64Decoder : public ArmISA::Decoder
{
  protected:
    using ArmISA::Decoder::Decoder;

    static constexpr unsigned WordBytes = 4;

    /**
     * Take the word that the core has fetched, if it is complete, and set the
     * next PC.
     *
     * Assumes that for AArch64 code, `emi` and `instDone` are all the state
     * that moreBytes() leaves for decode().
     */
    std::optional<ArmISA::ExtMachInst> takeWord(ArmISA::PCState &pc)
    {
        static_assert(sizeof(data) == WordBytes,
                      "gem5 no longer fetches one A64 word at a time.");
        if (!instDone)
            return std::nullopt;
        const ArmISA::ExtMachInst word = emi;
        emi = 0;
        instDone = false;
        pc.npc(pc.pc() + WordBytes);
        pc.size(WordBytes);
        return word;
    }

    /**
     * gem5's own instruction for a word.
     *
     * Assumes that decodeInst() needs nothing but the word, which for AArch64
     * carries the mode and any PC alignment fault.
     */
    StaticInstPtr decodeStock(ArmISA::ExtMachInst word)
    {
        fatal_if(!word.aarch64, "mtesim runs only AArch64 programs.");
        return decodeInst(word);
    }
};

} // namespace gem5::mte
