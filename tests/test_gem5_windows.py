"""Where gem5's sampled runs put their windows, and what they estimate from them. Needs no gem5."""

import itertools
import math
import random

import pytest

from mtesim.engines.gem5 import window_plan
from mtesim.engines.gem5.window_estimates import COUNTED, RegionEstimator, Timing
from mtesim.engines.results import Region
from mtesim.engines.timeline import Stretch

STRETCH = 1_000_000
COUNTERS = dict.fromkeys(COUNTED, 0)


def timeline(cpis, noise=0.0):
    generator = random.Random(0)
    return [Stretch(STRETCH, round(STRETCH * c * generator.lognormvariate(0, noise))) for c in cpis]


def phased(count=600):
    """A fast phase that drifts, and a slow one that is a tenth of the program."""
    return [6.0 if i % 200 >= 180 else 1 + 0.3 * math.sin(i / 7) for i in range(count)]


def timings_of(plan, cpis):
    def timing(window):
        middle = window.start + window.warm_up + window.length // 2
        cycles = round(window.length * cpis[middle // STRETCH])
        return Timing(window.length, cycles, COUNTERS | {"port_waits": 10}, {"0x4": cycles})

    return {w.start: timing(w) for w in plan.windows if w.start < (len(cpis) - 1) * STRETCH}


def estimator(plan, cpis, timings=None):
    counted = Region(0, len(cpis) * STRETCH, COUNTERS | {"sync_tag_faults": 1})
    return RegionEstimator(plan, counted, timings or timings_of(plan, cpis))


def test_the_strata_tile_the_region_and_the_windows_do_not_overlap():
    plan = window_plan.choose(timeline(phased(), noise=0.2), 2, seed=1)
    spans = sorted(span for stratum in plan.strata for span in stratum.spans)
    assert (spans[0][0], spans[-1][1]) == (plan.head.length, 600 * STRETCH)
    assert all(first[1] == second[0] for first, second in itertools.pairwise(spans))
    for first, second in itertools.pairwise(plan.windows):
        assert first.start + first.warm_up + first.length <= second.start


def test_a_slow_phase_gets_windows_in_proportion_to_its_cycles():
    cpis = phased()
    windows = window_plan.choose(timeline(cpis), 2, seed=1).windows
    slow = sum(cpis[(w.start + w.warm_up) // STRETCH] == 6 for w in windows)
    assert slow / len(windows) == pytest.approx(60 * 6 / sum(cpis), abs=0.12)


def test_the_seed_moves_the_windows_and_the_target_sets_their_number(tmp_path):
    stretches = timeline(phased(), noise=0.2)
    plan, same, moved, rough = (
        window_plan.choose(stretches, *options) for options in ((2, 1), (2, 1), (2, 2), (10, 1))
    )
    assert plan == same
    assert plan.windows != moved.windows
    assert len(plan.windows) > 3 * len(rough.windows)
    window_plan.write(tmp_path, [plan, window_plan.whole()])
    assert window_plan.read(tmp_path) == [plan, window_plan.whole()]


@pytest.mark.parametrize("stretches", [[], [Stretch(0, 0)], timeline([1, 2])])
def test_a_short_region_is_timed_whole_and_exactly(stretches):
    plan = window_plan.choose(stretches, 2, seed=1)
    assert plan.windows == [window_plan.Window(0, 0, None)]
    region = estimator(plan, [1, 2], {0: Timing(2 * STRETCH, 77, COUNTERS, {})}).region()
    assert region.cycles.interval == (77, 77)


def test_the_interval_covers_the_truth_even_where_the_survey_is_wrong():
    surveyed, generator = phased(), random.Random(5)
    actual = [(2 if cpi == 6 else cpi) * generator.uniform(1.5, 2.5) for cpi in surveyed]
    truth, stretches = sum(actual) * STRETCH, timeline(surveyed, noise=0.2)
    found = [
        estimator(window_plan.choose(stretches, 5, seed), actual).region().cycles
        for seed in range(60)
    ]
    assert sum(abs(cycles.total - truth) <= cycles.margin for cycles in found) >= 54
    assert sum(cycles.total for cycles in found) / 60 == pytest.approx(truth, rel=0.015)
    assert sum(cycles.margin for cycles in found) / 60 < 0.12 * truth


def test_counters_and_the_profile_are_scaled_and_faults_are_counted():
    cpis = [2.0] * 100
    plan = window_plan.choose(timeline(cpis), 2, seed=1)
    made = estimator(plan, cpis)
    region = made.region()
    assert region.cycles.total == made.profile()["0x4"] == pytest.approx(200 * STRETCH, rel=1e-6)
    # The head is twice as long as the other windows, and has the same count.
    assert region.counters["port_waits"].total == pytest.approx(10 * (100 * 5 - 1))
    assert region.counters["sync_tag_faults"].interval == (1, 1)


def test_a_region_that_ends_early_is_estimated_from_the_part_that_ran():
    plan = window_plan.choose(timeline([1.0] * 300 + [5.0] * 300), 2, seed=1)
    assert estimator(plan, [1.0] * 250).region().cycles.total == pytest.approx(250 * STRETCH)


def test_the_head_alone_gives_no_confidence():
    plan = window_plan.choose(timeline([1.0] * 100), 2, seed=1)
    head = {0: timings_of(plan, [1.0] * 100)[0]}
    cycles = estimator(plan, [1.0] * 100, head).region().cycles
    assert cycles.total == pytest.approx(100 * STRETCH)
    assert cycles.margin > 0.99 * cycles.total
