#pragma once

#include "isa/operating_system.hh"
#include "model/arch/syndrome.hh"

namespace gem5::mte
{

/**
 * Take an instruction or a data abort to the kernel. gem5 has no status code
 * for a tag check fault, so its abort is taken and the code is then replaced.
 */
model::Syndrome takeAbort(ThreadContext &tc, const Exception &cause,
                          unsigned status);

/** Take any other exception that our instructions and cores can raise. */
void takeOtherException(ThreadContext &tc, Exception::Kind kind);

} // namespace gem5::mte
