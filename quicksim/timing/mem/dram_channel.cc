#include "quicksim/timing/mem/dram_channel.hh"

#include <algorithm>
#include <utility>

namespace mtesim::quick
{

namespace
{

/** Writes go when reads leave a gap past the first, and past the second. */
constexpr unsigned FewWrites = DramChannel::QueueEntries / 2;
constexpr unsigned ManyWrites = DramChannel::QueueEntries * 85 / 100;
constexpr unsigned WriteBatch = 16;

} // namespace

DramChannel::DramChannel(const Params &params, Clock &clock)
    : timing(params.standard), extra(std::llround(params.extraNs * 1000)),
      progressed(params.progressed), clock(clock), counters(params.counters),
      banks(timing.banks), activeUntil(timing.ranks)
{
    for (unsigned bank = 0; bank < banks.size(); ++bank)
        banks[bank].group = bank % timing.bankGroups;
}

DramChannel::Burst
DramChannel::locate(Addr address) const
{
    const Addr stripe = address / StripeBytes;
    return {address, address / (Addr{timing.banks} * timing.rowBytes),
            static_cast<unsigned>(stripe % timing.banks), 0};
}

bool
DramChannel::queuedWrite(Addr address)
{
    return writesLike(address) > 0 &&
           std::any_of(writes.begin(), writes.end(), [&](const Burst &burst) {
               return burst.address == address;
           });
}

Cycle
DramChannel::cyclesUntil(Picoseconds time) const
{
    const Picoseconds period = clock.periodPs;
    return (std::max<Picoseconds>(time - now(), 0) + period / 2) / period;
}

void
DramChannel::read(Addr address, Done done)
{
    if (queuedWrite(address))
        return clock.after(cyclesUntil(now() + extra), std::move(done));
    if (spareReaders.empty()) {
        spareReaders.push_back(readers.size());
        readers.emplace_back();
    }
    reads.push_back(locate(address));
    reads.back().reader = spareReaders.back();
    readers[spareReaders.back()].swap(done);
    spareReaders.pop_back();
    wake();
}

void
DramChannel::write(Addr address)
{
    if (!queuedWrite(address)) {
        writes.push_back(locate(address));
        ++writesLike(address);
    }
    if (writes.size() > FewWrites)
        wake();
}

void
DramChannel::wake()
{
    // It chooses as late as it can without leaving the data bus idle.
    if (!std::exchange(awake, true)) {
        clock.after(
            cyclesUntil(lastColumn + timing.burst - timing.rp - timing.rcd),
            [this] { serveNext(); });
    }
}

void
DramChannel::chooseDirection()
{
    if (!writing) {
        writing = writes.size() > (reads.empty() ? FewWrites : ManyWrites);
        writesInBatch = 0;
    } else if (writesInBatch >= WriteBatch) {
        writing = reads.empty() && writes.size() + WriteBatch > FewWrites;
    }
}

void
DramChannel::serveNext()
{
    awake = false;
    chooseDirection();
    std::vector<Burst> &queue = writing ? writes : reads;
    if (queue.empty())
        return;

    // The search ends early at a burst that no other could go before.
    const Limits shared = limits();
    const Picoseconds soonest = std::max(
        std::min(shared.sameGroup, shared.otherGroup),
        openBanks > 0 ? shared.now
                      : avoidRefresh(shared.activate, shared) + timing.rcd);
    auto chosen = queue.begin();
    Plan best = plan(*chosen, shared);
    for (auto other = chosen + 1;
         other != queue.end() && best.column > soonest; ++other) {
        if (const Plan when = plan(*other, shared);
            when.column < best.column) {
            chosen = other;
            best = when;
        }
    }
    const Burst burst = *chosen;
    queue.erase(chosen);
    perform(burst, best);

    if (writing) {
        ++writesInBatch;
        --writesLike(burst.address);
    } else {
        clock.after(cyclesUntil(best.column + timing.readLatency + extra),
                    std::move(readers[burst.reader]));
        spareReaders.push_back(burst.reader);
    }
    if (writing || !reads.empty() || writes.size() > FewWrites)
        wake();
    progressed();
}

DramChannel::Limits
DramChannel::limits() const
{
    const Picoseconds activate =
        std::max({now(), activations.back() + timing.rrd,
                  activations.front() + timing.faw});
    const Picoseconds turnaround =
        writing ? timing.readToWrite : timing.writeToRead;
    const bool turns = writing != lastWrote;
    return {now(), activate, activate - activate % timing.refi + timing.refi,
            lastColumn + (turns ? turnaround : timing.sameGroup),
            lastColumn + (turns ? turnaround : timing.burst)};
}

Picoseconds
DramChannel::avoidRefresh(Picoseconds activate, const Limits &limits) const
{
    // Each refresh interval ends with a refresh of every bank.
    Picoseconds end = limits.intervalEnd;
    while (end <= activate)
        end += timing.refi;
    return end - activate <= timing.rfc ? end : activate;
}

[[gnu::always_inline]] inline DramChannel::Plan
DramChannel::plan(const Burst &burst, const Limits &limits) const
{
    const Bank &bank = banks[burst.bank];
    Plan when{LongAgo, std::max(limits.now, bank.columnAt)};
    if (bank.openRow != burst.row) {
        const Picoseconds closed =
            bank.openRow == NoRow
                ? bank.activateAt
                : std::max(limits.now, bank.prechargeAt) + timing.rp;
        when.activate =
            avoidRefresh(std::max(closed, limits.activate), limits);
        when.column = when.activate + timing.rcd;
    }
    when.column =
        std::max(when.column, bank.group == lastGroup ? limits.sameGroup
                                                      : limits.otherGroup);
    return when;
}

void
DramChannel::perform(const Burst &burst, const Plan &when)
{
    Bank &bank = banks[burst.bank];
    if (bank.openRow != burst.row) {
        std::rotate(activations.begin(), activations.begin() + 1,
                    activations.end());
        activations.back() = when.activate;
        bank.columnAt = when.activate + timing.rcd;
        bank.prechargeAt = when.activate + timing.ras;
    }
    bank.prechargeAt =
        std::max(bank.prechargeAt,
                 when.column + (writing ? timing.writeRecovery : timing.rtp));
    bank.activateAt = bank.prechargeAt + timing.rp;
    count(burst, when, bank.prechargeAt);

    const std::vector<Burst> &queue = writing ? writes : reads;
    const bool wanted =
        std::any_of(queue.begin(), queue.end(), [&](const Burst &other) {
            return other.bank == burst.bank && other.row == burst.row;
        });
    openBanks += (wanted ? 1 : 0) - (bank.openRow != NoRow ? 1 : 0);
    bank.openRow = wanted ? burst.row : NoRow;

    lastColumn = when.column;
    lastGroup = bank.group;
    lastWrote = writing;
}

void
DramChannel::count(const Burst &burst, const Plan &when,
                   Picoseconds open_until)
{
    ++(writing ? counters.dram_write_bursts : counters.dram_read_bursts);
    counters.dram_activates += when.activate != LongAgo;

    Picoseconds &counted =
        activeUntil[burst.bank * timing.ranks / timing.banks];
    const Picoseconds from = std::max(counted, when.activate);
    counted = std::max(from, open_until);
    counters.dram_active_ns += counted / 1000 - from / 1000;
}

} // namespace mtesim::quick
