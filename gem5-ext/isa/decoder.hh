#pragma once

#include <array>
#include <unordered_map>

#include "compat/arm_decoder.hh"
#include "params/MteDecoder.hh"

namespace gem5::mte
{

class Core;

/** gem5's AArch64 decoder, with MTE. Its instructions belong to one core. */
class Decoder : public A64Decoder
{
  public:
    explicit Decoder(const MteDecoderParams &params) : A64Decoder(params) {}

    void attach(Core &owner) { core = &owner; }

    StaticInstPtr decode(PCStateBase &pc) override;

  private:
    StaticInstPtr build(ArmISA::ExtMachInst mach_inst);

    struct Recent
    {
        std::uint64_t encoding = 0;
        StaticInstPtr inst;
    };

    Core *core = nullptr;
    /** A cache indexed by PC, in front of `known`, which is by encoding. */
    std::array<Recent, 4096> recent;
    std::unordered_map<std::uint64_t, StaticInstPtr> known;
};

} // namespace gem5::mte
