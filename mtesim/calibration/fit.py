"""The search: try each choice, then follow the ranges by SciPy's bounded least squares."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from mtesim.calibration import parameters
from mtesim.calibration.model import Model, Values, Vector
from mtesim.calibration.parameters import Choice, Parameter, Range
from mtesim.calibration.secants import Secants
from mtesim.errors import say
from mtesim.machine_keys import Value
from mtesim.machines import Machine

_TIME_WEIGHT = 0.5  # beside a slowdown's 1
_NOISE = 0.05
"""An error much past this counts linearly, so that a missing mechanism does not bend the rest."""
_PULL = 0.003
"""Towards the starting value, which is then kept wherever the data says nothing."""
_STEP = 1.25
_STEPS = (6, 5)
"""The most after each measuring of the slopes, which costs as much as a step for every key."""
_NO_EFFECT = 0.002
_WORTHWHILE = 0.98
_LOOSE_FACTOR = 2


@dataclass(frozen=True)
class Fit:
    values: dict[str, Value]
    undetermined: dict[str, str]
    """Why, by key."""


def fit(model: Model, machine: Machine, free: Sequence[Parameter]) -> Fit:
    search = _Search(model, machine, {p.key: machine[p.key] for p in free})
    for parameter in free:
        if isinstance(parameter, Choice):
            search.choose(parameter)
    if ranges := [parameter for parameter in free if isinstance(parameter, Range)]:
        search.follow(ranges)
    return Fit(search.values, search.undetermined)


def _loss(errors: Vector) -> float:
    """The one that `follow` asks SciPy for."""
    return float(np.sum(np.sqrt(1 + (errors / _NOISE) ** 2) - 1))


class _Search:
    def __init__(self, model: Model, machine: Machine, values: dict[str, Value]) -> None:
        self.values = values
        self.undetermined: dict[str, str] = {}
        self._model, self._machine = model, machine
        self._weights = np.array(
            [1 if target.metric == "slowdown" else _TIME_WEIGHT for target in model.targets]
        )
        self._all_runs = np.arange(len(model.runs))
        self._sensitive: dict[str, Sequence[int]] = {}
        """The runs that a key moved when it was first tried. The others are not tried again."""

    def choose(self, choice: Choice) -> None:
        now = self._model.cycles(self.values)
        best, least = self.values[choice.key], _WORTHWHILE * self._cost(now)
        moved = False
        for value in choice.values:
            trial = self.values | {choice.key: value}
            if trial != self.values and parameters.allows(self._machine, trial):
                cycles = self._model.cycles(trial)
                moved |= bool(np.abs(cycles - now).max() > _NO_EFFECT)
                if self._cost(cycles) < least:
                    best, least = value, self._cost(cycles)
        self.values[choice.key] = best
        if not moved:
            self.undetermined[choice.key] = "no point depends on it"
        self._report(choice.key)

    def follow(self, ranges: Sequence[Range]) -> None:
        for steps in _STEPS:
            self._report("the slopes")
            slopes = self._slopes(ranges, self.values)
            self._descend(ranges, Secants(slopes), steps)
        self._round_off(ranges, slopes)
        self._judge(ranges, slopes)

    def _descend(self, ranges: Sequence[Range], secants: Secants, steps: int) -> None:
        origin = np.log([r.nearest(self._machine.number(r.key)) for r in ranges])

        def values_at(x: Vector) -> dict[str, Value]:
            return self.values | {
                r.key: r.nearest(math.exp(v)) for r, v in zip(ranges, x + start, strict=True)
            }

        def errors_at(x: Vector) -> Vector:
            return self._weighted(self._model.cycles(values_at(x)))

        def residuals(x: Vector) -> Vector:
            if not parameters.allows(self._machine, values_at(x)):
                return np.full(len(self._weights) + len(x), math.inf)  # It then steps shorter.
            return np.concatenate([errors_at(x), _PULL * (x + start - origin)])

        def jacobian(x: Vector) -> Vector:
            slopes = secants.at(self._place(ranges, values_at(x)), errors_at(x))
            return np.vstack([slopes, _PULL * np.eye(len(x))])

        start = self._place(ranges, self.values)
        # A little slack keeps a start that is on a bound from being pinned there.
        bounds = np.log([[r.low / 1.01 for r in ranges], [r.high * 1.01 for r in ranges]]) - start
        found = least_squares(
            residuals,
            np.zeros(len(ranges)),
            jacobian,
            bounds,
            loss="soft_l1",
            f_scale=_NOISE,
            max_nfev=steps,
            ftol=0.005,
        )
        self.values = values_at(found.x)

    def _place(self, ranges: Sequence[Range], values: Values) -> Vector:
        machine = self._machine.override(values)
        return np.log([r.nearest(machine.number(r.key)) for r in ranges])

    def _round_off(self, ranges: Sequence[Range], slopes: Vector) -> None:
        """Least squares can stop one short of a whole number's best. Try where the slopes say."""
        errors = self._weighted(self._model.cycles(self.values))
        for parameter, column in zip(ranges, slopes.T, strict=True):
            value = self._machine.override(self.values).number(parameter.key)
            wanted = _WORTHWHILE * _loss(errors)
            for near in (value - 1, value + 1) if isinstance(parameter.low, int) else ():
                trial = self.values | {parameter.key: parameter.nearest(near)}
                foreseen = errors + column * math.log(parameter.nearest(near) / value)
                if _loss(foreseen) < wanted and parameters.allows(self._machine, trial):
                    found = self._weighted(self._model.cycles(trial))
                    if _loss(found) < wanted:
                        self.values, errors = trial, found
                        break

    def _slopes(self, ranges: Sequence[Range], values: dict[str, Value]) -> Vector:
        """Of each weighted error, by each range's logarithm."""
        now = self._model.cycles(values)
        moves = [self._nudged(parameter, values) for parameter in ranges]
        trials = [
            (trial, self._sensitive.get(parameter.key, self._all_runs))
            for parameter, (trial, _) in zip(ranges, moves, strict=True)
        ]
        columns = []
        for parameter, (_, step), cycles in zip(
            ranges, moves, self._model.cycles_of_each(trials), strict=True
        ):
            change = np.nan_to_num(cycles - now)
            change[np.abs(change) <= _NO_EFFECT] = 0
            self._sensitive.setdefault(parameter.key, np.flatnonzero(change).tolist())
            columns.append(self._weights * (self._model.signs @ change) / step)
        return np.column_stack(columns)

    def _nudged(self, parameter: Range, values: dict[str, Value]) -> tuple[Values, float]:
        """A machine that is a step away, up if it can be, and the step's logarithm."""
        value = self._machine.override(values).number(parameter.key)
        least = 1 if isinstance(parameter.low, int) else 0
        for wanted in (max(value * _STEP, value + least), min(value / _STEP, value - least)):
            trial = values | {parameter.key: parameter.nearest(wanted)}
            step = math.log(parameter.nearest(wanted) / value)
            if abs(step) > _NOISE and parameters.allows(self._machine, trial):
                return trial, step
        return values, 1

    def _judge(self, ranges: Sequence[Range], slopes: Vector) -> None:
        """Find the ranges whose standard errors are large, if measurements err by the noise."""
        information = slopes.T @ slopes + _PULL**2 * np.eye(len(ranges))
        spreads = _NOISE * np.sqrt(np.diag(np.linalg.inv(information)))
        for parameter, spread in zip(ranges, spreads, strict=True):
            if not self._sensitive[parameter.key]:
                self.undetermined[parameter.key] = "no point depends on it"
            elif spread > math.log(_LOOSE_FACTOR):
                self.undetermined[parameter.key] = "its effect is slight, or like another key's"
            elif self.values[parameter.key] in (parameter.low, parameter.high):
                self.undetermined[parameter.key] = "it stopped at a bound"

    def _cost(self, log_cycles: Vector) -> float:
        return _loss(self._weighted(log_cycles))

    def _weighted(self, log_cycles: Vector) -> Vector:
        return np.asarray(self._weights * self._model.errors(log_cycles))

    def _report(self, stage: str) -> None:
        errors = self._model.errors(self._model.cycles(self.values))
        say(f"mtesim: at {stage}, the sample's mean error is {np.abs(np.expm1(errors)).mean():.1%}")
