#include <vector>

#include "model/tagstore/replacement.hh"

namespace mtesim::model
{
namespace
{

/** Evict the line that came first, however much it has been used. */
class Fifo : public Replacement
{
  public:
    explicit Fifo(CacheShape shape) : ways(shape.ways), oldest(shape.sets) {}

    void inserted(unsigned set, unsigned way) override
    {
        oldest[set] = (way + 1) % ways;
    }

    void touched(unsigned, unsigned) override {}
    unsigned victim(unsigned set) override { return oldest[set]; }

  private:
    unsigned ways;
    std::vector<unsigned> oldest;
};

[[maybe_unused]] const bool added = Replacements::add<Fifo>("fifo");

} // namespace

} // namespace mtesim::model
