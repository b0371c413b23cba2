#include "quicksim/timing/mem/warming_queue.hh"

#include <gtest/gtest.h>

#include <random>

#include "fixtures.hh"

namespace mtesim::quick
{

namespace
{

TEST(WarmingQueue, HasTheEffectOfWarmingAtOnceWheneverTheClockMoves)
{
    constexpr unsigned Cores = 2;
    const Settings settings = machine({"tlb.timing=true", "l3.kib=32"});
    Context prompt(settings), late(settings);
    Hierarchy direct(prompt, Cores), queued(late, Cores);
    WarmingQueue queue(late, queued);
    std::mt19937 random(1);
    for (unsigned step = 1; step <= 20000; ++step) {
        const unsigned core = random() % Cores;
        const Pointer pointer(random() % (step % 2 ? 8 : 2048) * LineBytes);
        Access access = model::accessTo(
            random() % 2 ? AccessKind::Load : AccessKind::Store, pointer, 8);
        access.pieces[0].tagged = random() % 4 == 0;
        direct.warm(core, access);
        queue.warm(core, access);
        if (random() % 16 == 0)
            queue.advance();
        if (step % 97 != 0)
            continue;
        late.clock.advanceTo(step);
        ASSERT_EQ(late.counters.data_dram_reads,
                  prompt.counters.data_dram_reads);
        ASSERT_EQ(late.counters.data_dram_writes,
                  prompt.counters.data_dram_writes);
    }
    EXPECT_GT(prompt.counters.data_dram_writes, 0U);
}

TEST(WarmingQueue, CatchesUpBeforeFramesChange)
{
    Context context(machine());
    Hierarchy hierarchy(context, 1);
    WarmingQueue queue(context, hierarchy);
    queue.warm(0, model::load(Pointer(0)));
    EXPECT_EQ(context.counters.data_dram_reads, 0U);
    context.beforeFramesChange();
    EXPECT_EQ(context.counters.data_dram_reads, 1U);
}

} // namespace

} // namespace mtesim::quick
