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
      progressed(params.progressed), clock(clock), banks(timing.banks)
{}

DramChannel::Burst
DramChannel::locate(Addr address) const
{
    const Addr stripe = address / StripeBytes;
    return {address,
            address / timing.banks / timing.rowBytes,
            static_cast<unsigned>(stripe % timing.banks),
            {}};
}

bool
DramChannel::queuedWrite(Addr address) const
{
    return std::any_of(writes.begin(), writes.end(), [&](const Burst &burst) {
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
    reads.push_back(locate(address));
    reads.back().done = std::move(done);
    wake();
}

void
DramChannel::write(Addr address)
{
    if (!queuedWrite(address))
        writes.push_back(locate(address));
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

    auto chosen = queue.begin();
    Plan best = plan(*chosen);
    for (auto other = chosen + 1; other != queue.end(); ++other) {
        if (const Plan when = plan(*other); when.column < best.column) {
            chosen = other;
            best = when;
        }
    }
    Burst burst = std::move(*chosen);
    queue.erase(chosen);
    perform(burst, best);

    if (writing)
        ++writesInBatch;
    else
        clock.after(cyclesUntil(best.column + timing.readLatency + extra),
                    std::move(burst.done));
    if (writing || !reads.empty() || writes.size() > FewWrites)
        wake();
    progressed();
}

DramChannel::Plan
DramChannel::plan(const Burst &burst) const
{
    const Bank &bank = banks[burst.bank];
    Plan when{LongAgo, std::max(now(), bank.columnAt)};
    if (bank.openRow != burst.row) {
        const Picoseconds closed =
            bank.openRow == NoRow
                ? bank.activateAt
                : std::max(now(), bank.prechargeAt) + timing.rp;
        when.activate =
            std::max({now(), closed, activations.back() + timing.rrd,
                      activations.front() + timing.faw});
        // Each refresh interval ends with a refresh of every bank.
        const Picoseconds left = timing.refi - when.activate % timing.refi;
        if (left <= timing.rfc)
            when.activate += left;
        when.column = when.activate + timing.rcd;
    }

    const bool same_group = burst.bank % timing.bankGroups == lastGroup;
    const Picoseconds gap =
        writing == lastWrote ? (same_group ? timing.sameGroup : timing.burst)
        : writing            ? timing.readToWrite
                             : timing.writeToRead;
    when.column = std::max(when.column, lastColumn + gap);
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

    const std::vector<Burst> &queue = writing ? writes : reads;
    const bool wanted =
        std::any_of(queue.begin(), queue.end(), [&](const Burst &other) {
            return other.bank == burst.bank && other.row == burst.row;
        });
    bank.openRow = wanted ? burst.row : NoRow;

    lastColumn = when.column;
    lastGroup = burst.bank % timing.bankGroups;
    lastWrote = writing;
}

} // namespace mtesim::quick
