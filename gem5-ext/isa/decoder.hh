#pragma once

#include <array>
#include <unordered_map>

#include "arch/arm/decoder.hh"
#include "params/MteDecoder.hh"

namespace gem5::mte
{

class Core;

/** gem5's AArch64 decoder, with MTE. What it returns belongs to one core. */
class Decoder : public ArmISA::Decoder
{
  public:
    explicit Decoder(const MteDecoderParams &params) : ArmISA::Decoder(params)
    {}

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
    /** By address, in front of `known`, which is by encoding. */
    std::array<Recent, 4096> recent;
    std::unordered_map<std::uint64_t, StaticInstPtr> known;
};

} // namespace gem5::mte
