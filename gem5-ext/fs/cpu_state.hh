#pragma once

#include <cstdint>

#include "isa/mte_system.hh"
#include "model/system/translation_cache.hh"

namespace gem5::mte
{

/**
 * One core's privileged state. It outlives a switch of CPUs, and a core's ISA
 * keeps it in step with gem5's registers.
 */
struct CpuState
{
    CpuState(MteSystem &mte, unsigned id)
        : id(id), thread(mte.context(id).mte), addressing(mte.addressing(id))
    {
        addressing.controls = &controls;
    }

    CpuState(const CpuState &) = delete;
    CpuState &operator=(const CpuState &) = delete;

    /** Call this when the level, SCTLR_EL1 or GCR_EL1 has changed. */
    void updateThread()
    {
        thread.mode = controls.modeAt(controls.level);
        thread.excluded = controls.allowsTags(controls.level)
                              ? static_cast<model::TagSet>(registers.gcr)
                              : model::AllTags;
    }

    /** SCTLR_EL1.M */
    bool translates() const { return controls.sctlr & 1; }

    const unsigned id;
    /** Has PSTATE.TCO, and what the instructions on tags need. */
    model::ThreadState &thread;
    MteSystem::Addressing &addressing;
    model::CheckControls controls;
    bool pan = false;
    model::TranslationCache translations;

    /** MTE's system registers, for which gem5 has no room. */
    struct Registers
    {
        std::uint64_t gcr = 0, rgsr = 0, tfsr = 0, tfsre0 = 0;
    } registers;
};

} // namespace gem5::mte
