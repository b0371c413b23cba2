"""The totals of a sampled run, and their confidence intervals, in the same way for either engine.

gem5's embedded Python imports this module, so it uses the standard library only.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from mtesim.engines.results import Interval, Region, Result, Sampling

NORMAL_95 = 1.96
"""The half-width of a 95% interval, in standard errors."""
WARMING_ALLOWANCE = 0.005
"""Warming is not exact, and more windows do not reduce that error. Intervals add this fraction."""
TAG_EVENTS = (
    "tag_loads",
    "tag_stores",
    "dropped_tag_stores",
    "sync_tag_faults",
    "async_tag_faults",
    "async_reports",
    "async_reports_with_pc",
    "async_report_ns",
)
"""The counters that either engine keeps between windows too, so that they need no estimate."""


@dataclass(frozen=True)
class Estimate:
    total: float
    margin: float = 0.0
    """Half the width of the 95% interval that comes from the choice of windows alone."""
    is_exact: bool = False
    """The total was counted, so it needs no allowance for warming either."""

    @property
    def error(self) -> float:
        """Half the width of the whole interval."""
        return 0 if self.is_exact else self.margin + WARMING_ALLOWANCE * self.total

    def times(self, factor: float) -> "Estimate":
        return replace(self, total=factor * self.total, margin=factor * self.margin)

    @property
    def interval(self) -> Interval:
        return max(0, math.floor(self.total - self.error)), math.ceil(self.total + self.error)


@dataclass(frozen=True)
class SampledRegion:
    instructions: int
    cycles: Estimate
    counters: Mapping[str, Estimate]
    windows: int
    timed_instructions: int
    checks_skipped: bool = False


def attach(result: Result, regions: Sequence[SampledRegion], target_percent: float) -> Result:
    """The result with these regions in place of its own, and with its `sampling` entry."""
    whole = total_of(regions)
    return replace(
        result,
        regions=[_rounded(region, target_percent) for region in regions],
        sampling=_rounded(whole, target_percent).sampling,
    )


def total_of(regions: Sequence[SampledRegion]) -> SampledRegion:
    names = regions[0].counters if regions else ()
    return SampledRegion(
        instructions=sum(region.instructions for region in regions),
        cycles=_sum(region.cycles for region in regions),
        counters={name: _sum(region.counters[name] for region in regions) for name in names},
        windows=sum(region.windows for region in regions),
        timed_instructions=sum(region.timed_instructions for region in regions),
        checks_skipped=any(region.checks_skipped for region in regions),
    )


def slowdown_interval(result: Result, baseline: Result) -> tuple[float, float] | None:
    """None unless a run was sampled. The two runs' errors are taken to be independent."""
    errors = [run.sampling.error_percent / 100 for run in (result, baseline) if run.sampling]
    if not errors:
        return None
    slowdown = result.cycles / baseline.cycles
    factor = 1 if result is baseline else math.exp(math.hypot(*errors))
    return slowdown / factor, slowdown * factor


def _sum(parts: Iterable[Estimate]) -> Estimate:
    """Each part has windows of its own, so the margins are independent."""
    estimates = list(parts)
    return Estimate(
        sum(part.total for part in estimates),
        math.hypot(*(part.margin for part in estimates)),
        all(part.is_exact for part in estimates),
    )


def _rounded(region: SampledRegion, target_percent: float) -> Region:
    cycles = region.cycles
    error_percent = round(100 * cycles.error / cycles.total, 3) if cycles.total else 0.0
    sampling = Sampling(
        windows=region.windows,
        timed_instructions=region.timed_instructions,
        cycles=cycles.interval,
        counters={name: count.interval for name, count in region.counters.items()},
        error_percent=error_percent,
        target_percent=target_percent,
        target_met=error_percent <= target_percent,
        checks_skipped=region.checks_skipped,
    )
    counters = {name: round(count.total) for name, count in region.counters.items()}
    return Region(round(cycles.total), region.instructions, counters, sampling)
