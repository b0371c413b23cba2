"""The statistics of a sampled run, on made-up windows whose true totals are known."""

import numpy as np
import pytest

from mtesim.engines import estimates
from mtesim.engines.estimates import Estimate, SampledRegion
from mtesim.engines.quick import estimator
from mtesim.engines.quick.windows import TimedRegion, Window

STRATA, EACH, SIZE = 400, 50, 1000


def program(random):
    """The misses and cycles of every possible window: three phases, with bursts of misses."""
    rates = np.repeat([2, 40, 10], [100, 150, 150])[:, None]
    misses = random.poisson(rates * random.gamma(1, 1, (STRATA, EACH)))
    return misses, 500 + 30 * misses + random.integers(0, 200, misses.shape)


def sampled(misses, cycles, random, with_proxy):
    chosen = np.arange(STRATA), random.integers(EACH, size=STRATA)
    windows = [
        Window(EACH, EACH * SIZE, SIZE, SIZE, int(taken), SIZE, [int(missed) * with_proxy], [0])
        for missed, taken in zip(misses[chosen], cycles[chosen], strict=True)
    ]
    total = STRATA * EACH * SIZE
    region = TimedRegion(False, False, 0, 0, total, [int(misses.sum()) * with_proxy], windows)
    return estimator.totals(region, total, 1)


@pytest.mark.parametrize("with_proxy", [False, True])
def test_the_margin_holds_the_truth_about_nineteen_times_in_twenty(with_proxy):
    random = np.random.default_rng(1)
    misses, cycles = program(random)
    found = [sampled(misses, cycles, random, with_proxy)[0] for _ in range(200)]
    held = sum(abs(estimate.total - cycles.sum()) <= estimate.margin for estimate in found)
    assert 180 <= held < 200


def test_a_proxy_narrows_the_margin():
    random = np.random.default_rng(2)
    plain, helped = (sampled(*program(random), random, use)[0] for use in (False, True))
    assert helped.margin < plain.margin / 4


def test_an_event_that_no_window_met_may_still_have_happened():
    random = np.random.default_rng(3)
    assert sampled(*program(random), random, False)[1].interval == (0, 3 * EACH)


def test_a_window_that_was_cut_short_gives_its_stretch_to_a_neighbour():
    usual, short = (Window(1e4 / n, 1e4, n, n, c, n, [], []) for n, c in ((1000, 2000), (10, 900)))
    region = TimedRegion(False, True, 0, 0, 50_000, [], [usual, short, usual, usual, short])
    assert estimator.totals(region, 50_000, 0)[0].total == pytest.approx(100_000)


def test_regions_add_their_margins_in_quadrature():
    regions = [SampledRegion(1, Estimate(1000, margin), {}, 1, 1) for margin in (30, 40)]
    whole = estimates.total_of(regions).cycles
    assert whole.error == pytest.approx(50 + 2000 * estimates.WARMING_ALLOWANCE)
