#pragma once

#include <unordered_map>
#include <utility>
#include <vector>

#include "model/tagstore/fill_policy.hh"

namespace mtesim::model
{

/** The data of cached lines that were filled with their tags alone. */
class AbsentData
{
  public:
    AbsentData(LineStates &lines, TagStore &store) : lines(lines), store(store)
    {}

    struct Use
    {
        Addr paddr;
        FillPurpose purpose;
        bool overwritesLine;
    };

    /** Whether an access that the caches have served used such data. */
    bool usedBy(const Use &use)
    {
        if (use.purpose != FillPurpose::Data || !lines.lacksData(use.paddr))
            return false;
        if (use.overwritesLine)
            lines.setLacksData(use.paddr, false);
        return !use.overwritesLine;
    }

    /** Fetch it after all. If it is there already, `done` is called at once.
     */
    void fetch(Addr paddr, Done done)
    {
        if (!lines.lacksData(paddr))
            return done();
        const Addr line = lineOf(paddr);
        auto &waiters = waiting[line];
        waiters.push_back(std::move(done));
        if (waiters.size() > 1)
            return;
        store.read(line, DataOnly, [this, line] {
            lines.setLacksData(line, false);
            const auto entry = waiting.extract(line);
            for (const Done &waiter : entry.mapped())
                waiter();
        });
    }

  private:
    LineStates &lines;
    TagStore &store;
    std::unordered_map<Addr, std::vector<Done>> waiting;
};

} // namespace mtesim::model
