#pragma once

#include <memory>
#include <vector>

#include "cpu/o3/cpu.hh"
#include "cpu/o3/o3_core.hh"
#include "params/MteO3CPU.hh"

namespace gem5::mte
{

/** gem5's O3 CPU, with an O3Core on its probes and its data port. */
class O3CPU : public o3::CPU
{
  public:
    explicit O3CPU(const MteO3CPUParams &params)
        : o3::CPU(params), core(params, *this, o3::CPU::getDataPort())
    {}

    Port &getDataPort() override { return core.dataPort(); }

    void regProbeListeners() override;
    void switchOut() override;

  private:
    O3Core core;
    std::vector<std::unique_ptr<ProbeListener>> listeners;
};

} // namespace gem5::mte
