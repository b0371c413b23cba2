"""Predicting each measured point from values that were refitted without it.

A whole search for each fold would take days. So the slopes are measured once, each fold's values
are solved for on that linear model, and the fold's points are then simulated with those values.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

from mtesim.calibration import fit, parameters
from mtesim.calibration.cores import Tunable
from mtesim.calibration.model import Model, Vector
from mtesim.calibration.parameters import Range
from mtesim.spec.machine_keys import Value
from mtesim.validation import simulate
from mtesim.validation.points import Point

_FURTHEST = math.log(2)
"""How far a refit may move a key, and how well each value is taken to be known beforehand."""


def fold_of(point: Point) -> str:
    """A workload, on all the cores. Only lists try the prefetchers, so they go by array size."""
    _, workload, params = point.experiment
    sizes = [word for word in params.split() if word.startswith("size=")]
    return " ".join([workload, *(sizes if workload == "array-list" else ())])


@dataclass(frozen=True)
class Linearised:
    """A sample's errors, as a linear function of the logarithms of some keys."""

    machine: Tunable
    ranges: Sequence[Range]
    errors: Vector
    slopes: Vector

    def refit(self, kept: NDArray[np.bool_]) -> dict[str, Value]:
        """The values that best fit some of the sample. A key that none of it moves stays."""
        if not self.ranges:
            return {}
        prior = fit.NOISE / _FURTHEST * np.eye(len(self.ranges))
        slopes = np.vstack([self.slopes[kept], prior])
        errors = np.concatenate([self.errors[kept], np.zeros(len(prior))])
        step = least_squares(
            lambda x: errors + slopes @ x,
            np.zeros(len(prior)),
            lambda _: slopes,
            (-_FURTHEST, _FURTHEST),
            loss="soft_l1",
            f_scale=fit.NOISE,
        ).x
        values: dict[str, Value] = {}
        for parameter, change in zip(self.ranges, step, strict=True):
            value = parameter.nearest(self.machine.number(parameter.key) * math.exp(change))
            if parameters.allows(self.machine, values | {parameter.key: value}):
                values[parameter.key] = value
        return values


def predict(
    model: Callable[[Sequence[Point]], Model],
    machine: Tunable,
    ranges: Sequence[Range],
    sample: Sequence[Point],
    wanted: Sequence[Point],
    start: dict[str, Value] | None = None,
) -> dict[simulate.Point, float]:
    """The cycles an operation of each run that the `wanted` points need.

    `sample` has the points to refit to, and `start` any values that differ from the machine's.
    """
    start = start or {}
    fitted = machine.override(start)
    linear = Linearised(fitted, ranges, *fit.linearise(model(sample), fitted, ranges, start))
    folds: dict[str, list[Point]] = defaultdict(list)
    for point in wanted:
        folds[fold_of(point)].append(point)

    predicted: dict[simulate.Point, float] = {}
    for name, its in folds.items():
        values = linear.refit(np.array([fold_of(point) != name for point in sample]))
        fold = model(its)
        predicted |= zip(fold.runs, np.exp(fold.cycles(start | values)).tolist(), strict=True)
    return predicted
