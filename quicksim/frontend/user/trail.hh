#pragma once

#include <algorithm>
#include <array>

#include "model/util/host_memory.hh"
#include "quicksim/frontend/site.hh"

namespace mtesim::quick
{

/**
 * The blocks that a thread runs while it trains its branch predictor. Noting
 * them here and training in batches is several times as fast as entering the
 * engine for each.
 */
class Trail
{
  public:
    /** Start with `first`, and take blocks for about `instructions` more. */
    void start(unsigned thread_vcpu, const Site &first, int instructions)
    {
        vcpu = thread_vcpu;
        blocks[0] = &first;
        size = 1;
        left = std::min<int>(instructions, blocks.size()) -
               static_cast<int>(first.left);
    }

    /** @return False if the block must enter the engine instead. */
    bool takes(unsigned thread_vcpu, const Site *first, unsigned length)
    {
        if (left <= 0 || thread_vcpu != vcpu)
            return false;
        left -= static_cast<int>(length);
        model::prefetchOnHost(first);
        blocks[size++] = first;
        return true;
    }

    /** Call `visit(block, successor)` for each block, and take no more. */
    template <typename Visit>
    void finish(unsigned thread_vcpu, const Site &next, Visit visit)
    {
        if (thread_vcpu != vcpu)
            return;
        for (std::size_t i = 0; i < size; ++i)
            visit(*blocks[i], (i + 1 < size ? *blocks[i + 1] : next).pc);
        size = 0;
        left = 0;
    }

  private:
    unsigned vcpu = 0;
    int left = 0;
    std::size_t size = 0;
    std::array<const Site *, 4096> blocks{};
};

/** One is enough, because threads take turns. */
inline Trail trail;

} // namespace mtesim::quick
