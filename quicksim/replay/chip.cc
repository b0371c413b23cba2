#include "quicksim/replay/chip.hh"

#include <queue>
#include <string>

namespace mtesim::quick
{

Chip::Chip(const Settings &settings)
    : context(settings), processor(context, settings.count("run.processes"))
{
    for (unsigned n = 0; n < settings.count("run.programs"); ++n) {
        const std::string number = std::to_string(n);
        Program &program =
            programs.emplace_back(settings.text("run.recording" + number));
        while (program.copies.size() < settings.count("run.copies" + number))
            program.copies.push_back(&copies.emplace_back(
                context, processor, program.code, copies.size()));
    }
    context.peek = [this](unsigned core, Addr vaddr) {
        return copies[core].playback.peek(vaddr);
    };
    processor.memory.observeMisses(
        [this](unsigned core, Hierarchy::Miss miss) {
            ++l2Misses;
            copies[core].note(miss);
        });

    const model::Counters &all = context.counters;
    forEachCounter(all, [&](const char *, const char *, const auto &counter) {
        isOfMesh.push_back(&counter == &all.coherent_reads ||
                           &counter == &all.coherent_writes ||
                           &counter == &all.coherent_tag_transactions ||
                           &counter == &all.mesh_wait_ns);
    });
}

void
Chip::warm(const std::vector<Warming> &all, bool prefetches)
{
    // Turns are short beside the shared caches, and long enough for the host.
    constexpr std::size_t Turn = 256, HostPrefetchDistance = 8;
    struct Next
    {
        std::uint32_t age;
        std::size_t left;
        const Warming *of;

        bool operator<(const Next &other) const
        {
            return std::tie(age, left, of) <
                   std::tie(other.age, other.left, other.of);
        }
    };
    std::priority_queue<Next> queue;
    const auto enqueue = [&](const Warming &one, std::size_t left) {
        if (left > 0)
            queue.push({one.now - one.history[one.history.size() - left].when,
                        left, &one});
    };

    processor.setTiming(false);
    for (const Warming &one : all) {
        one.copy.playback.startWarming();
        enqueue(one, one.history.size());
    }
    while (!queue.empty()) {
        const Next next = queue.top();
        queue.pop();
        const llvm::ArrayRef<LateTouch> history = next.of->history;
        Playback &playback = next.of->copy.playback;
        const std::size_t first = history.size() - next.left;
        const std::size_t end = std::min(first + Turn, history.size());
        for (std::size_t i = first; i < end; ++i) {
            playback.expect(
                history[std::min(i + HostPrefetchDistance, end - 1)].touch);
            playback.warm(history[i].touch, prefetches);
        }
        enqueue(*next.of, history.size() - end);
    }
    for (const Warming &one : all)
        one.copy.playback.stopWarming();
}

std::size_t
Chip::depthFor(const Program &program) const
{
    const Settings &settings = context.settings;
    const std::size_t shared_kib =
        settings.count("l3.kib") +
        model::DataBytesPerTagByte * settings.count("tagstore.cache_kib");
    const std::size_t kib = settings.count("l1d.kib") +
                            settings.count("l2.kib") +
                            shared_kib / program.copies.size();
    // A line may have a touch for each of reading, writing and tagging.
    return 2 * kib * (1024 / LineBytes);
}

Tally
Chip::sharedSoFar() const
{
    Tally shared = Tally::of(context.counters);
    for (const Copy &copy : copies) {
        const Tally own = copy.soFar();
        shared.l2Misses += own.l2Misses;
        shared.l3Misses += own.l3Misses;
    }
    return shared;
}

std::vector<double>
Chip::countersOf(const Tally &own, const Tally &shared) const
{
    const auto fraction = [](double part, double whole, double otherwise) {
        return whole > 0 ? part / whole : otherwise;
    };
    const double of_mesh = fraction(own.l2Misses, shared.l2Misses,
                                    1 / static_cast<double>(copies.size()));
    const double of_memory = fraction(own.l3Misses, shared.l3Misses, of_mesh);
    std::vector<double> counters = own.counters;
    for (std::size_t i = 0; i < counters.size(); ++i)
        counters[i] +=
            (isOfMesh[i] ? of_mesh : of_memory) * shared.counters[i];
    return counters;
}

} // namespace mtesim::quick
