"""The search from awkward starts, on a formula that stands in for an engine."""

from types import SimpleNamespace

import numpy as np
import pytest

from mtesim.calibration import fit, parameters
from mtesim.calibration.model import Model
from mtesim.spec import machines


class Formula(Model):
    """The times of three loops, which meet a limit or pay a cost as a core's would."""

    def __init__(self, start, truth):
        self._machine = start
        self.runs, self.signs = range(3), np.eye(3)
        self.targets = [SimpleNamespace(metric="slowdown")] * 3
        self._measured = self.cycles(truth)

    def cycles_of_each(self, trials):
        return [self._loops(self._machine.override(values)) for values, _ in trials]

    def may_depend_on(self, key, counter):
        return list(self.runs)

    @staticmethod
    def _loops(machine):
        rate, slots = (machine[key] or np.inf for key in ("store_check.rate", "check_slots.count"))
        check = machine["store_check.cycles"]
        stores = max(1, 1 / rate) + check / 10
        misses = max(10, 200 / slots) + 100 / (1 + machine["l2.prefetch_degree"])
        return np.log([stores, misses, 5 + check + machine["store_check.restart_cycles"]])


def fitted(start, truth):
    machine = machines.load("pixel8-a715").override(start)
    free = parameters.free(machine, list(truth), same_chip=True)
    return fit.fit(Formula(machine, truth), machine, free)


@pytest.mark.parametrize(
    ("key", "start", "truth"),
    [
        ("store_check.rate", 0, 0.03),
        ("store_check.rate", 0, 0.9),
        ("store_check.rate", 0, 0),
        ("store_check.rate", 12, 0.4),
        ("store_check.rate", 0.001, 0.4),
        ("check_slots.count", 0, 7),
        ("check_slots.count", 500, 7),
        ("l2.prefetch_degree", 0, 5),
        ("store_check.restart_cycles", 0, 11),
        ("store_check.restart_cycles", 0, 0),
        ("store_check.cycles", 100, 60),
        ("store_check.cycles", 100, 100),
        ("store_check.cycles", 900, 4),
        ("store_check.cycles", 0.1, 4),
    ],
)
def test_a_value_is_recovered_from_zero_or_from_past_the_bounds(key, start, truth):
    found = fitted({key: start}, {key: truth})
    assert found.values[key] == pytest.approx(truth, rel=0.02)
    assert found.undetermined == {}


@pytest.mark.parametrize(("cycles", "rate"), [(20, 0), (20, 0.5), (1, 0.8)])
def test_a_limit_is_told_apart_from_another_keys_error(cycles, rate):
    truth = {"store_check.cycles": cycles, "store_check.rate": rate}
    found = fitted({"store_check.cycles": 8, "store_check.rate": 0}, truth)
    assert found.values == pytest.approx(truth, rel=0.03)


def test_a_zero_that_nothing_depends_on_stays():
    found = fitted({"load_check.rate": 0}, {"load_check.rate": 0.5})
    assert found.values == {"load_check.rate": 0}
    assert found.undetermined == {"load_check.rate": "no point depends on it"}


@pytest.mark.parametrize("name", machines.names())
def test_every_zero_can_be_named_and_is_otherwise_left(name):
    machine = machines.load(name)
    ranges = [p.key for p in parameters._DECLARED if isinstance(p, parameters.Range)]
    zeros = [key for key in ranges if machine[key] == 0]
    assert zeros
    assert [p.key for p in parameters.free(machine, zeros, same_chip=True)] == zeros
    assert not {p.key for p in parameters.free(machine, [], same_chip=False)} & set(zeros)
