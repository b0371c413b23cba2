#pragma once

#include <llvm/ADT/DenseMap.h>

#include <vector>

#include "quicksim/frontend/decode/decoder.hh"
#include "quicksim/sampling/slice.hh"

namespace mtesim::quick
{

/** A recording's table of code, with each word decoded. */
class DecodedCode
{
  public:
    explicit DecodedCode(const std::vector<CodeWord> &words) : words(words)
    {
        catchUp();
    }

    /** Call this whenever the table may have grown. */
    void catchUp()
    {
        while (decoded.size() < words.size()) {
            const auto [pc, word] = words[decoded.size()];
            decoded.push_back(&decoder.decode(word));
            highHalves[static_cast<std::uint32_t>(pc) / PageBytes] =
                pc >> 32 << 32;
        }
    }

    Addr pcAt(std::size_t entry) const { return words[entry].pc; }
    const Instruction &at(std::size_t entry) const { return *decoded[entry]; }

    /** The whole PC, so that a stream carries on into a window. */
    Addr pcOf(const Touch &touch) const
    {
        return highHalves.lookup(touch.pc / PageBytes) | touch.pc;
    }

  private:
    const std::vector<CodeWord> &words;
    Decoder decoder;
    std::vector<const Instruction *> decoded;
    /** Of the PCs in the table, by the page of the low half. */
    llvm::DenseMap<std::uint32_t, Addr> highHalves;
};

} // namespace mtesim::quick
