/** @file The executor's handling of SVE's loads and stores. */

#include "quicksim/frontend/user/executor.hh"
#include "quicksim/timing/stand_ins.hh"

namespace mtesim::quick
{

namespace
{

using model::VectorAccess;

VectorAccess::Operands
operandsOf(Thread &thread, const VectorAccess &vector)
{
    VectorAccess::Operands operands;
    if (vector.base != VectorAccess::Unused)
        operands.base = thread.registers[vector.base];
    if (vector.index != VectorAccess::Unused)
        operands.index = thread.registers[vector.index];
    if (vector.vector != VectorAccess::Unused)
        operands.vector = guest::vector(vector.vector);
    if (vector.governing != VectorAccess::Unused)
        operands.active = guest::predicate(vector.governing);
    return operands;
}

} // namespace

bool
Executor::loadsWithoutFault(const Thread &thread, Access &access)
{
    const Addr first = access.pointer.address();
    if (!kernel.space.resident(first) ||
        !kernel.space.resident(first + access.size - 1) ||
        !isPermitted(access))
        return false;
    kernel.space.place(access);
    return thread.mte.reporting(access) == model::Reporting::None ||
           !context.tags.check(access);
}

void
Executor::beginVector(Thread &thread, const Instruction &inst,
                      const VectorAccess &vector)
{
    VectorAccess::Operands operands = operandsOf(thread, vector);
    const model::Predicate loaded =
        vector.lanesLoaded(operands, [&](Access &access) {
            return loadsWithoutFault(thread, access);
        });
    operands.active &= loaded;

    bool faults = false;
    for (unsigned i = 0; i < vector.parts(); ++i) {
        auto &[access, page_fault] = thread.parts.at(i);
        access = vector.part(operands, i);
        page_fault = false;
        if (access.size == 0 || faults)
            continue;
        const std::uint64_t before = kernel.space.pageFaults;
        kernel.space.place(access);
        page_fault = kernel.space.pageFaults != before;
        if (page_fault)
            kernel.signals.enterKernel(thread);
        thread.access = access;
        if (access.onTaggedPage())
            checkAccess(thread, inst.memory.value_or(MemoryOperand()));
        faults = thread.syncFault || !isPermitted(access);
    }
    thread.access.skippedGranules = 0; // Other accesses do not set this.
    // QEMU, which checks no tags, may go on to load lanes that FFR disowns.
    constexpr unsigned Ffr = 16;
    if (loaded != model::AllLanes && !faults)
        guest::setPredicate(Ffr, guest::predicate(Ffr) & loaded);
}

void
Executor::retireVector(Thread &thread, const Step &step)
{
    for (unsigned i = 0; i < step.inst->accesses(); ++i) {
        const auto &[access, page_fault] = thread.parts.at(i);
        if (const auto mismatch = checkerOf(thread).retire(thread.mte, access))
            noteAsyncFault(thread, step.pc, *mismatch);
        if (!processor.timing()) {
            if (access.size > 0 && !sampler)
                processor.warm(thread.cpu, *step.inst, access);
            continue;
        }
        if (page_fault)
            processor.time(thread.cpu, {&InKernel, step.pc, step.code,
                                        kernelCosts.pageFault()});
        processor.timePart(thread.cpu, step, i, access,
                           costs.handling(thread.mte, access));
    }
}

} // namespace mtesim::quick
