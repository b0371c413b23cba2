#include <algorithm>
#include <cstdint>
#include <vector>

#include "model/tagstore/replacement.hh"

namespace mtesim::model
{
namespace
{

/** Evict the line that was used longest ago. */
class Lru : public Replacement
{
  public:
    explicit Lru(CacheShape shape)
        : lastUse(shape.sets, std::vector<std::uint64_t>(shape.ways))
    {}

    void inserted(unsigned set, unsigned way) override { touched(set, way); }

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

[[maybe_unused]] const bool added = Replacements::add<Lru>("lru");

} // namespace

} // namespace mtesim::model
