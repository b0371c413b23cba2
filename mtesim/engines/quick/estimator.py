"""A region's totals and their margins, from its windows.

Each window is a random sample of its own stretch of the region, so the totals are a stratified
estimate. One sample cannot show a stretch's variance. The differences between neighbouring windows
stand in for it, which overstates the variance wherever the program's speed drifts.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mtesim.engines.estimates import Estimate
from mtesim.engines.quick.windows import TimedRegion, Window
from mtesim.engines.timeline import Stretch

Array = NDArray[np.float64]

_NORMAL_95 = 1.96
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

    sizes = scales * [[window.instructions] for window in windows]
    if region.is_threaded:
        # Cycles follow the critical path, and counters the instructions of all threads.
        cycles = _stratified(terms[:, :1], np.ones_like(sizes))
        counts = _stratified(terms[:, 1:] * instructions / sizes.sum(), sizes)
        sums, variances = np.hstack([cycles, counts])
    else:
        proxies = scales * [window.proxies for window in windows]
        sums, variances = _regressed(terms, sizes, proxies, np.array(region.proxies, dtype=float))
    margins = np.maximum(_NORMAL_95 * np.sqrt(variances), _UNSEEN_EVENTS * scales.mean())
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
    return [window for window in region.windows if window.scale and window.instructions]


def _differences(terms: Array, sizes: Array) -> Array:
    """Rows whose squares add up to the variance of each column's sum."""
    return np.asarray(np.diff(terms / sizes, axis=0) * np.sqrt(sizes[1:] * sizes[:-1] / 2))


def _stratified(terms: Array, sizes: Array) -> Array:
    """Each column's sum, above its variance. A lone window could be off by its whole size."""
    spread = _differences(terms, sizes) if len(terms) > 1 else terms
    return np.array([terms.sum(axis=0), (spread**2).sum(axis=0)])


def _regressed(terms: Array, sizes: Array, proxies: Array, true_proxies: Array) -> Array:
    """As `_stratified`, but corrected for the proxies that the windows had too many or few of."""
    common = np.count_nonzero(proxies, axis=0) >= _FEWEST_TO_FIT
    if not common.any():
        return _stratified(terms, sizes)
    missed = (true_proxies - proxies.sum(axis=0))[common]
    known, wanted = _differences(proxies[:, common], sizes), _differences(terms, sizes)
    # Noise of one event a window keeps a proxy that barely varies from being given a huge cost.
    noise = np.diag(np.full(len(missed), np.sqrt(len(terms)) * (proxies[proxies > 0]).min()))
    known, wanted = np.vstack([known, noise]), np.vstack([wanted, 0 * wanted[: len(noise)]])
    inverse = np.linalg.pinv(known)
    costs = inverse @ wanted
    residuals = (wanted - known @ costs) ** 2
    uncertainty_of_costs = (missed @ inverse) ** 2 @ residuals
    return np.array(
        [terms.sum(axis=0) + missed @ costs, residuals.sum(axis=0) + uncertainty_of_costs]
    )
