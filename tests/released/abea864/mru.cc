#include <vector>

#include "model/replacement.hh"

namespace mtesim::model
{

namespace
{

/** Evict the line that was used last, so that the others stay. */
class Mru : public Replacement
{
  public:
    explicit Mru(CacheShape shape) : latest(shape.sets) {}

    void inserted(unsigned set, unsigned way) override { latest[set] = way; }
    void touched(unsigned set, unsigned way) override { latest[set] = way; }
    unsigned victim(unsigned set) override { return latest[set]; }

  private:
    std::vector<unsigned> latest;
};

[[maybe_unused]] const bool added = Replacements::add<Mru>("mru");

} // namespace

} // namespace mtesim::model
