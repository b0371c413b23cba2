#include <algorithm>
#include <cstdint>
#include <vector>

#include "model/replacement.hh"

namespace mtesim::model
{

namespace
{

/**
 * LRU, but a new line is the next to go unless it is used again: the LRU
 * insertion policy of Qureshi et al. (ISCA 2007).
 */
class Lip : public Replacement
{
  public:
    explicit Lip(CacheShape shape)
        : lastUse(shape.sets, std::vector<std::uint64_t>(shape.ways))
    {}

    void inserted(unsigned set, unsigned way) override
    {
        lastUse[set][way] = 0;
    }

    void touched(unsigned set, unsigned way) override
    {
        lastUse[set][way] = ++uses;
    }

    unsigned victim(unsigned set) override
    {
        const auto &ways = lastUse[set];
        return std::min_element(ways.begin(), ways.end()) - ways.begin();
    }

  private:
    std::vector<std::vector<std::uint64_t>> lastUse;
    std::uint64_t uses = 0;
};

[[maybe_unused]] const bool added = Replacements::add<Lip>("lip");

} // namespace

} // namespace mtesim::model
