#include "model/linux/signal.hh"

namespace mtesim::model
{

namespace
{

/** The fault status codes of ESR_EL1. */
enum FaultStatus : std::uint8_t
{
    TranslationFault = 0x07,
    PermissionFault = 0x0f,
    TagCheckFault = 0x11,
    AlignmentFault = 0x21,
};

std::uint64_t
abortSyndrome(Intent intent, FaultStatus status)
{
    constexpr std::uint64_t InstructionAbort = 0x20ULL << 26,
                            DataAbort = 0x24ULL << 26;
    constexpr std::uint64_t Is32BitInstruction = 1 << 25, IsWrite = 1 << 6;
    return (intent == Intent::Execute ? InstructionAbort : DataAbort) |
           Is32BitInstruction | (intent == Intent::Write ? IsWrite : 0) |
           status;
}

} // namespace

Signal
signalFor(const Exception &cause, Addr pc, bool mapped)
{
    switch (cause.kind) {
    case Exception::PageFault:
        return {SIGSEGV, mapped ? SEGV_ACCERR : SEGV_MAPERR, cause.pointer,
                abortSyndrome(cause.intent,
                              mapped ? PermissionFault : TranslationFault)};
    case Exception::TagCheck:
        return {SIGSEGV, abi::SegvMteSync, cause.pointer,
                abortSyndrome(cause.intent, TagCheckFault),
                Signal::TagFault{pc, {cause.pointer, cause.memoryTag}}};
    case Exception::Alignment:
        return {SIGBUS, BUS_ADRALN, cause.pointer,
                abortSyndrome(cause.intent, AlignmentFault)};
    case Exception::SpAlignment:
        return {SIGBUS, BUS_ADRALN, cause.pointer};
    case Exception::PcAlignment:
        return {SIGBUS, BUS_ADRALN, Pointer(pc)};
    case Exception::Breakpoint:
        return {SIGTRAP, TRAP_BRKPT, Pointer(pc)};
    default:
        return {SIGILL, ILL_ILLOPC, Pointer(pc)};
    }
}

std::uint64_t
signalAddress(Pointer pointer, bool tag_fault, std::uint64_t flags)
{
    const Pointer bare(pointer.address());
    if (!(flags & abi::SaExposeTagbits))
        return bare.bits();
    // Hardware does not report bits 63:60 for a tag check fault.
    return tag_fault ? bare.withTag(pointer.tag()).bits() : pointer.bits();
}

} // namespace mtesim::model
