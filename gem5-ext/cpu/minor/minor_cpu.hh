#pragma once

#include "cpu/minor/cpu.hh"
#include "cpu/minor/minor_core.hh"
#include "params/MteMinorCPU.hh"

namespace gem5::mte
{

/** gem5's Minor CPU, with a MinorCore as its back end. */
class MinorCPU : public gem5::MinorCPU
{
  public:
    explicit MinorCPU(const MteMinorCPUParams &params);

    Port &getDataPort() override { return core.dataPort(); }

    void activateContext(ThreadID thread) override;
    DrainState drain() override;
    void drainResume() override;

  private:
    void cycle();
    bool drained() const;

    MinorStages stages;
    MinorCore core;

    enum class Fetch : std::uint8_t
    {
        /** Fetch has yet to be given the thread's PC. */
        Starting,
        Running,
        Halted,
    } fetch = Fetch::Starting;
    /** From a request to drain until the simulation resumes. */
    bool stopping = false;
};

} // namespace gem5::mte
