"""Reading what either engine reports of a booted guest: see model/system/findings.hh."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from mtesim.engines.estimates import NORMAL_95, Estimate, SampledRegion
from mtesim.engines.linux.code_pages import Page
from mtesim.engines.reports import region_in
from mtesim.engines.results import Region, Share


@dataclass
class _Account:
    process: str
    in_kernel: bool
    executed: Region = field(init=False)
    timed: Region = field(init=False)


@dataclass
class Measured:
    """One region. If it was sampled, `whole` has the counters of the timed parts alone."""

    whole: Region
    accounts: list[_Account] = field(default_factory=list)
    opened: list[Region] = field(default_factory=list)
    """The counters as each window opened, and the instructions that the window stands for."""
    closed: list[Region] = field(default_factory=list)

    @property
    def executed(self) -> Counter[str]:
        """The events that are counted in every instruction, timed or not."""
        return sum((Counter(account.executed.counters) for account in self.accounts), Counter())

    def exactly(self) -> Region:
        executed = self.executed
        counters = {name: count + executed[name] for name, count in self.whole.counters.items()}
        return Region(self.whole.cycles, self.whole.instructions, counters)

    def estimated(self) -> SampledRegion:
        """The clock is the estimate of the cycles. A counter is estimated from its rate."""
        import numpy as np  # It is slow to load, and every run imports this module.

        whole, names = self.exactly(), list(self.whole.counters)
        timed = sum(account.timed.instructions for account in self.accounts)
        counters = {name: Estimate(count, is_exact=True) for name, count in whole.counters.items()}
        cycles = Estimate(whole.cycles, is_exact=True)
        if timed < whole.instructions and self.closed:
            rates = np.array(
                [
                    np.array([end.cycles, *(end.counters[n] - start.counters[n] for n in names)])
                    / end.instructions
                    for start, end in zip(self.opened, self.closed, strict=True)
                ]
            )
            # Neighbours' differences give the variance. A lone window could be off by its size.
            steps = np.diff(rates, axis=0) if len(rates) > 1 else rates
            weights = np.array([start.instructions for start in self.opened], dtype=float)
            weights /= weights.sum()
            variances = (
                weights[-len(steps) :] ** 2 @ steps**2 / 2 * (1 - timed / whole.instructions)
            )
            means, margins = weights @ rates, NORMAL_95 * np.sqrt(variances)
            cycles = Estimate(whole.cycles, float(whole.cycles * margins[0] / means[0]))
            for name, mean, margin in zip(names, means[1:], margins[1:], strict=True):
                if self.whole.counters[name]:
                    counters[name] = Estimate(
                        float(mean * whole.instructions), float(margin * whole.instructions)
                    )
        return SampledRegion(whole.instructions, cycles, counters, len(self.closed), timed)


@dataclass
class Findings:
    regions: list[Measured] = field(default_factory=list)
    profile: Counter[int] = field(default_factory=Counter)
    """Cycles by physical address."""
    pages: dict[int, Page] = field(default_factory=dict)
    record: list[str] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)

    def numbers(self, key: str) -> list[int]:
        return [int(word) for word in self.fields.get(key, "").split()]

    def shares(self) -> list[Share]:
        """The busiest first. What was timed of an owner is scaled up to all its instructions."""
        totals: dict[tuple[str, bool], Counter[str]] = defaultdict(Counter)
        for account in (account for region in self.regions for account in region.accounts):
            executed, timed = account.executed, account.timed
            scale = executed.instructions / max(timed.instructions, 1)
            total = totals[account.process, account.in_kernel]
            total.update(executed.counters, instructions=executed.instructions)
            total.update({name: round(n * scale) for name, n in timed.counters.items()})
            total.update(cycles=round(timed.cycles * scale))
        shares = [
            Share(*owner, total.pop("cycles"), total.pop("instructions"), dict(+total))
            for owner, total in totals.items()
        ]
        return sorted(shares, key=lambda share: -share.cycles)


def read(entries: Iterable[tuple[str, str]]) -> Findings:
    found = Findings()
    for key, value in entries:
        match key:
            case "region":
                found.regions.append(Measured(region_in(value)))
            case "owner":
                mode, _, process = value.partition(" ")
                found.regions[-1].accounts.append(_Account(process, mode == "kernel"))
            case "executed":
                found.regions[-1].accounts[-1].executed = region_in(value)
            case "timed":
                found.regions[-1].accounts[-1].timed = region_in(value)
            case "window_opens":
                found.regions[-1].opened.append(region_in(value))
            case "window_closes":
                found.regions[-1].closed.append(region_in(value))
            case "profile":
                address, cycles = map(int, value.split())
                found.profile[address] += cycles
            case "code":
                frame, page, content = value.split()
                found.pages[int(frame)] = Page(int(page), bytes.fromhex(content))
            case "record":
                found.record.append(value)
            case _:
                found.fields[key] = value
    return found
