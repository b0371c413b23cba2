#pragma once

#include <memory>
#include <vector>

#include "cpu/o3/cpu.hh"
#include "cpu/o3/o3_core.hh"
#include "params/MteO3CPU.hh"

namespace gem5::mte
{

/** gem5's O3 CPU, wired to an O3Core. */
class O3CPU : public o3::CPU
{
  public:
    explicit O3CPU(const MteO3CPUParams &params)
        : o3::CPU(params), core(params, {*this, rob, scoreboard, iew.instQueue,
                                         o3::CPU::getDataPort()})
    {}

    Port &getDataPort() override { return core.dataPort(); }

    void regProbeListeners() override;
    void switchOut() override;

  private:
    void dispatched(const o3::DynInstPtr &inst) { core.dispatched(inst); }
    void committed(const o3::DynInstPtr &inst) { core.committed(inst); }
    void discarded(const o3::DynInstPtr &) { core.guardHead(); }

    O3Core core;
    std::vector<std::unique_ptr<ProbeListener>> listeners;
};

} // namespace gem5::mte
