"""A region's totals from gem5's windows: a stratified mean, with a 95% confidence interval.

gem5's embedded Python imports this module, so it uses the standard library only.
"""

import itertools
import math
import statistics
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from mtesim.engines.estimates import TAG_EVENTS, Estimate, SampledRegion
from mtesim.engines.gem5.window_plan import RegionPlan, Stratum
from mtesim.engines.results import Region

COUNTED = ("checked_loads", "checked_stores", *TAG_EVENTS)
"""The counters that do not depend on timing, which the fast-forward counts exactly."""


@dataclass(frozen=True)
class Timing:
    """What gem5 measured in one window."""

    instructions: int
    cycles: int
    counters: dict[str, int]
    profile: dict[str, int]
    diverged: bool = False
    """Whether the window ended early, because the guest left the recorded path."""


@dataclass(frozen=True)
class _Share:
    """A window, and the number of the region's instructions that the window stands for."""

    timing: Timing
    instructions: float
    phase: int


class RegionEstimator:
    def __init__(self, plan: RegionPlan, counted: Region, timings: Mapping[int, Timing]) -> None:
        """`counted` is from the fast-forward. `timings`, by window's start, must not be empty."""
        self._counted, self._timings = counted, list(timings.values())
        self._head = timings.get(plan.head.start)
        # A timed core may retire a few instructions beyond the end of a region.
        self._is_whole = bool(
            self._head
            and not self._head.diverged
            and (plan.head.length is None or counted.instructions <= self._head.instructions)
        )
        rest = counted.instructions - (self._head.instructions if self._head else 0)
        self._shares = [] if self._is_whole else _shares(plan, counted.instructions, rest, timings)

    def region(self) -> SampledRegion:
        def counter(name: str) -> Estimate:
            if name in COUNTED and not self._is_whole:
                return Estimate(self._counted.counters[name], is_exact=True)
            return self._estimate(lambda timing: timing.counters[name])

        return SampledRegion(
            instructions=self._counted.instructions,
            cycles=self._estimate(lambda timing: timing.cycles),
            counters={name: counter(name) for name in self._timings[0].counters},
            windows=len(self._timings),
            timed_instructions=sum(timing.instructions for timing in self._timings),
        )

    def profile(self) -> Counter[str]:
        total = Counter(self._head.profile if self._head else {})
        for share in self._shares:
            scale = share.instructions / share.timing.instructions
            total.update({pc: round(n * scale) for pc, n in share.timing.profile.items()})
        return total

    def _estimate(self, value_of: Callable[[Timing], int]) -> Estimate:
        head = value_of(self._head) if self._head else 0
        if self._is_whole:
            return Estimate(head, is_exact=True)
        rates = [value_of(share.timing) / share.timing.instructions for share in self._shares]
        rest = sum(r * share.instructions for r, share in zip(rates, self._shares, strict=True))
        # One window shows no variance, so it is trusted only to within its own size.
        return Estimate(head + rest, _margin(self._shares, rates) if len(rates) > 1 else rest)


def _shares(plan: RegionPlan, total: int, rest: int, timings: Mapping[int, Timing]) -> list[_Share]:
    """Divide the `rest` of the instructions, those after the head, among the windows."""
    timed = {
        index: timings[stratum.window.start]
        for index, stratum in enumerate(plan.strata)
        if stratum.window and stratum.window.start in timings
    }
    if not timed:
        return [_Share(timings[plan.head.start], max(rest, 0), 0)]

    def stand_in(index: int) -> int:
        """The stratum itself if its window was timed, or else the most similar one."""
        phase = plan.strata[index].phase
        return min(timed, key=lambda i: (abs(plan.strata[i].phase - phase), abs(i - index)))

    sizes = dict.fromkeys(timed, 0)
    for index, stratum in enumerate(plan.strata):
        sizes[stand_in(index)] += _size_below(total, stratum)
    scale = rest / max(sum(sizes.values()), 1)
    return [_Share(timed[i], size * scale, plan.strata[i].phase) for i, size in sizes.items()]


def _size_below(limit: int, stratum: Stratum) -> int:
    """gem5's region may end before the quick engine's did, as when the run is interrupted."""
    return sum(max(0, min(end, limit) - start) for start, end in stratum.spans)


def _margin(shares: Sequence[_Share], rates: Sequence[float]) -> float:
    """Half the width of the interval.

    One window cannot show its stratum's variance, so that is estimated from the differences
    between a phase's successive windows. A phase with one window borrows from all the windows.
    """
    variances, weights = [], []
    for _, group in itertools.groupby(range(len(shares)), lambda i: shares[i].phase):
        members = list(group)
        series = [rates[i] for i in members] if len(members) > 1 else rates
        within = statistics.fmean((a - b) ** 2 / 2 for a, b in itertools.pairwise(series))
        variances.append(within * sum(shares[i].instructions ** 2 for i in members))
        # Successive differences overlap, so each is worth about two thirds of a degree of freedom.
        weights.append(variances[-1] ** 2 / max(1, (len(series) - 1) * 2 / 3))
    if not sum(weights):
        return 0.0
    freedom = sum(variances) ** 2 / sum(weights)  # Welch and Satterthwaite's approximation.
    return _student_t(freedom) * math.sqrt(sum(variances))


def _student_t(freedom: float) -> float:
    """The 97.5th percentile of Student's t, by the Cornish-Fisher expansion."""
    terms = (1.960, 2.372, 2.823, 2.556, 1.590)
    return sum(term / freedom**power for power, term in enumerate(terms))
