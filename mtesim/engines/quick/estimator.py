"""A region's totals and their margins, from its windows.

Each window is a random sample of its own stretch of the region, so the totals are a stratified
estimate. One sample cannot show a stretch's variance. The differences between neighbouring windows
stand in for it, which overstates the variance wherever the program's speed drifts.
"""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from mtesim.engines.estimates import NORMAL_95, Estimate
from mtesim.engines.quick.recordings import WINDOW_INSTRUCTIONS
from mtesim.engines.quick.windows import TimedRegion, Window
from mtesim.engines.timeline import Stretch

Array = NDArray[np.float64]

_FEWEST_TO_FIT = 50
"""A proxy that fewer windows have met says too little about its cost."""
_UNSEEN_EVENTS = 3
"""The 95% bound on the mean of a Poisson count that came out as 0."""


def totals(region: TimedRegion, instructions: int, counters: int) -> list[Estimate]:
    """The cycles that the windows account for, and then each of the counters."""
    windows = _usable(region)
    if not windows:
        return [Estimate(0)] * (1 + counters)
    scales = np.array([[window.scale] for window in windows])
    terms = scales * [[window.cycles, *window.counters] for window in windows]
    if region.is_whole:
        return [Estimate(float(total)) for total in terms.sum(axis=0)]

    strata = _Strata(np.array([[window.length] for window in windows]), scales)
    if region.is_threaded:
        # Cycles follow the critical path, and counters the instructions of all threads.
        on_path = scales * [[window.path_instructions] for window in windows]
        cycles = strata.regressed(terms[:, :1], on_path, [region.path_instructions])
        everyones = scales * [[window.instructions] for window in windows]
        counts = _Strata(everyones, scales).summed(terms[:, 1:] * instructions / everyones.sum())
        sums, variances = np.hstack([cycles, counts])
    else:
        proxies = scales * [window.proxies for window in windows]
        sums, variances = strata.regressed(terms, proxies, region.proxies)
    margins = np.maximum(NORMAL_95 * np.sqrt(variances), _UNSEEN_EVENTS * scales.mean())
    return [Estimate(max(float(s), 0), float(m)) for s, m in zip(sums, margins, strict=True)]


def timeline(region: TimedRegion, instructions: int) -> list[Stretch]:
    windows = _usable(region)
    ends = np.cumsum([0, *(window.scale * window.instructions for window in windows)])
    lengths = np.diff(np.round(ends * instructions / max(ends[-1], 1)))
    return [
        Stretch(int(length), round(window.scale * window.cycles))
        for length, window in zip(lengths, windows, strict=True)
    ]


def _usable(region: TimedRegion) -> Sequence[Window]:
    """A window whose threads soon blocked is mostly noise, so a neighbour takes its stretch."""
    if region.is_whole or not region.windows:
        return [window for window in region.windows if window.instructions]
    usual = statistics.median(window.timed_instructions for window in region.windows)
    least = min(usual, WINDOW_INSTRUCTIONS) / 4
    kept: list[Window] = []
    orphaned = 0.0
    for window in region.windows:
        if window.scale and window.timed_instructions >= least:
            kept.append(_stretched(window, orphaned))
            orphaned = 0
        else:
            orphaned += window.length
    return [*kept[:-1], *(_stretched(last, orphaned) for last in kept[-1:])]


def _stretched(window: Window, more: float) -> Window:
    length = window.length + more
    return replace(window, length=length, scale=window.scale * length / window.length)


@dataclass(frozen=True)
class _Strata:
    """Columns with a row for each window."""

    sizes: Array
    scales: Array

    def differences(self, terms: Array) -> Array:
        """Rows whose squares add up to the variance of each column's sum."""
        # What a window has timed of its own stretch is known, and adds no variance.
        unknown = self.sizes * np.sqrt(np.maximum(1 - 1 / self.scales, 0))
        steps = np.diff(terms / self.sizes, axis=0)
        return np.asarray(steps * np.sqrt(unknown[1:] * unknown[:-1] / 2))

    def summed(self, terms: Array) -> Array:
        """Each column's sum, above its variance. A lone window could be off by its whole size."""
        spread = self.differences(terms) if len(terms) > 1 else terms
        return np.array([terms.sum(axis=0), (spread**2).sum(axis=0)])

    def regressed(self, terms: Array, proxies: Array, true_proxies: Sequence[int]) -> Array:
        """As `summed`, but corrected for the proxies that the windows had too many or few of."""
        common = np.count_nonzero(proxies, axis=0) >= _FEWEST_TO_FIT
        if not common.any():
            return self.summed(terms)
        missed = (np.array(true_proxies) - proxies.sum(axis=0))[common]
        known, wanted = self.differences(proxies[:, common]), self.differences(terms)
        # Noise of one event a window keeps a proxy that barely varies from getting a huge cost.
        noise = np.eye(len(missed)) * np.sqrt(len(terms)) * self.scales.mean()
        inverse = np.linalg.pinv(np.vstack([known, noise]))[:, : len(known)]
        costs = inverse @ wanted
        # A row is judged by a fit that leaves it out, since one odd window can decide a cost.
        leverage = np.einsum("ij,ji->i", known, inverse)[:, None]
        squares = ((wanted - known @ costs) / (1 - leverage)) ** 2
        variances = squares.sum(axis=0) + (missed @ inverse) ** 2 @ squares
        corrected, plain = (
            np.array([terms.sum(axis=0) + missed @ costs, variances]),
            self.summed(terms),
        )
        return np.where(corrected[1] < plain[1], corrected, plain)
