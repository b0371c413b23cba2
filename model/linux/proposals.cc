#include "model/linux/proposals.hh"

#include "model/linux/proposals_abi.h"

namespace mtesim::model
{

namespace
{

constexpr std::uint64_t MostLogEntries = 1 << 24;

int
proposalsIn(const Settings &settings)
{
    const auto bit = [&](const char *key, int value) {
        return settings.flag(key) ? value : 0;
    };
    return bit("proposal.async_pc", MTE_HAS_ASYNC_PC) |
           bit("proposal.async_interrupt", MTE_HAS_ASYNC_INTERRUPT) |
           bit("proposal.mismatch_log", MTE_HAS_MISMATCH_LOG) |
           bit("proposal.synchronised_tags", MTE_HAS_SYNCHRONISED_TAGS);
}

} // namespace

Proposals::Proposals(const Settings &settings) : present(proposalsIn(settings))
{}

bool
Proposals::interrupts() const
{
    return present & MTE_HAS_ASYNC_INTERRUPT;
}

std::int64_t
Proposals::setLog(const UserMemory &user, Pointer head, std::uint64_t entries)
{
    if (!(present & MTE_HAS_MISMATCH_LOG) || entries > MostLogEntries ||
        head.address() % alignof(mte_log) != 0)
        return -EINVAL;
    const Addr bytes = sizeof(mte_log) + entries * sizeof(mte_log_entry);
    if (entries > 0 && (user.accessible(head, bytes, Intent::Write) < bytes ||
                        !user.write(head, mte_log{})))
        return -EFAULT;
    log = {head, entries, 0};
    return 0;
}

bool
Proposals::logs(const Signal::TagFault &fault, const UserMemory &user,
                Counters &counters)
{
    if (log.entries == 0)
        return false;
    const Pointer entry =
        log.head +
        (sizeof(mte_log) + log.logged % log.entries * sizeof(mte_log_entry));
    // If the program has unmapped its log, the mismatch is signalled instead.
    if (!user.write(entry,
                    mte_log_entry{fault.pc, fault.mismatch.pointer.bits()}) ||
        !user.write(log.head, log.logged + 1))
        return false;
    ++log.logged;
    ++counters.async_reports;
    ++counters.async_reports_with_pc;
    return true;
}

Signal
Proposals::signalFor(const std::optional<Signal::TagFault> &first,
                     std::int64_t now_ns, Counters &counters) const
{
    const bool has_pc = first && (present & MTE_HAS_ASYNC_PC);
    ++counters.async_reports;
    counters.async_reports_with_pc += has_pc;
    counters.async_report_ns += first ? now_ns - first->nanoseconds : 0;
    return {SIGSEGV, abi::SegvMteAsync, Pointer(has_pc ? first->pc : 0), 0,
            first};
}

} // namespace mtesim::model
