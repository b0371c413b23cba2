#include "quicksim/frontend/system/ledger.hh"

#include <utility>

namespace mtesim::quick::system
{

void
Ledger::switchTo(unsigned core, Account *account)
{
    Tenure &tenure = cores[core];
    const Cycle now = context.clock.now();
    const Cycle spent = now - std::exchange(tenure.since, now);
    Account *const last = std::exchange(tenure.account, account);
    if (!charging || !last)
        return;
    tenure.busy += spent;
    last->cycles += spent;
    const model::Counters events =
        std::exchange(context.coreCounters[core], {});
    last->timed += events;
    context.counters += events;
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

} // namespace mtesim::quick::system
