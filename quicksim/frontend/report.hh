#pragma once

#include <fstream>
#include <string>

#include "quicksim/frontend/job.hh"
#include "quicksim/frontend/regions.hh"

namespace mtesim::quick
{

/** The file `report` in a Job's folder. */
class Report
{
  public:
    explicit Report(const Job &job) : job(job), out(job.folder + "/report") {}

    /** An entry with spaces between the values. */
    template <typename Value, typename... More>
    void put(const std::string &key, const Value &value, const More &...more)
    {
        out << key << '=' << value;
        ((out << ' ' << more), ...);
        out << '\0';
    }

    void put(const Region &region);

    /** As "cycles:1 instructions:2 checked_loads:3" and so on. */
    static std::string counts(Cycle cycles, std::uint64_t instructions,
                              const model::Counters &counters);

    /** Write the entry that shows the report to be whole. */
    void finish(const std::string &cause);

  private:
    const Job &job;
    std::ofstream out;
};

} // namespace mtesim::quick
