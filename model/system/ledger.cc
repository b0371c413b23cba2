#include "model/system/ledger.hh"

#include <utility>

namespace mtesim::model
{

void
Ledger::switchTo(unsigned core, Account *account)
{
    Tenure &tenure = cores[core];
    const Cycle now = clock();
    const Cycle spent = now - std::exchange(tenure.since, now);
    Account *const last = std::exchange(tenure.account, account);
    if (!charging || !last)
        return;
    tenure.busy += spent;
    last->cycles += spent;
    const Counters events = std::exchange(coreCounters[core], {});
    last->timed += events;
    total += events;
}

void
Ledger::setCharging(bool charges)
{
    settle();
    charging = charges;
}

void
Ledger::settle()
{
    for (unsigned core = 0; core < cores.size(); ++core)
        switchTo(core, cores[core].account);
}

Accounts
Ledger::take()
{
    settle();
    Accounts taken;
    for (auto &[owner, account] : accounts) {
        if (account.instructions > 0)
            taken[owner] = account;
        account = {};
    }
    return taken;
}

} // namespace mtesim::model
