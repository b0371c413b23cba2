#pragma once

#include "model/linux/signal.hh"
#include "model/linux/user_memory.hh"
#include "model/util/counters.hh"
#include "model/util/settings.hh"

namespace mtesim::model
{

/**
 * How a process learns of asynchronous mismatches: as on Linux today, or as
 * the keys in `proposal` say. Those follow the wishlist of Noh et al., "ARM
 * MTE Performance in Practice", section 7.
 */
class Proposals
{
  public:
    explicit Proposals(const Settings &settings);

    /** The result of PR_MTE_GET_PROPOSALS. */
    std::int64_t get() const { return present ? present : -EINVAL; }
    /** The result of PR_MTE_SET_LOG. */
    std::int64_t setLog(const UserMemory &user, Pointer head,
                        std::uint64_t entries);

    /** @return Whether the log took the mismatch, so that no signal is due. */
    bool logs(const Signal::TagFault &fault, const UserMemory &user,
              Counters &counters);

    /** Whether a mismatch interrupts its thread, or awaits a kernel entry. */
    bool interrupts() const;

    /** The signal for a thread's mismatches, of which `first` was the first.
     */
    Signal signalFor(const std::optional<Signal::TagFault> &first,
                     std::int64_t now_ns, Counters &counters) const;

    template <typename Archive>
    void transfer(Archive &archive)
    {
        archive(log);
    }

  private:
    const int present;

    struct
    {
        Pointer head;
        /** 0 while there is no log. */
        std::uint64_t entries = 0, logged = 0;
    } log;
};

} // namespace mtesim::model
