"""The search: try each discrete choice, then fit the ranges by SciPy's bounded least squares."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from mtesim.calibration import parameters
from mtesim.calibration.cores import Tunable
from mtesim.calibration.model import Model, Values, Vector
from mtesim.calibration.parameters import Choice, Parameter, Range
from mtesim.calibration.progress import Progress
from mtesim.calibration.secants import Secants
from mtesim.spec.machine_keys import Value

_TIME_WEIGHT = 0.5  # The weight of a time's error. A slowdown's error has weight 1.
NOISE = 0.05
"""The scale of the soft L1 loss, which keeps a missing mechanism from distorting the fit."""
_REGULARISATION = 0.003
"""Pulls each key towards its starting value, which stays if the data does not constrain it."""
_STEP = 1.25
_STEPS = (6, 5)
"""The most descent steps in each pass. A pass first measures the Jacobian, one step a key."""
_SCAN_POINTS = 7
_SCAN_ROUNDS = 4
"""The first round spans a range. Each later round halves the spacing around the best value."""
_NO_EFFECT = 0.002
_NO_DEPENDENCE = "no point depends on it"
_WORTHWHILE = 0.98
_LOOSE_FACTOR = 2


@dataclass(frozen=True)
class Fit:
    values: dict[str, Value]
    undetermined: dict[str, str]
    """For each key that the data cannot determine, the reason."""


def most_steps(free: Sequence[Parameter]) -> int:
    """The most steps of progress that `fit` can take."""
    ranges = [parameter for parameter in free if isinstance(parameter, Range)]
    following = sum(_pass_steps(ranges, steps) for steps in _STEPS) + 1 if ranges else 0
    return 1 + len(free) - len(ranges) + following


def _pass_steps(ranges: Sequence[Range], descent: int) -> int:
    """The most steps in one pass over the ranges: the scans, the Jacobian and a descent."""
    return _SCAN_ROUNDS * sum(r.needs_scan for r in ranges) + 1 + descent


def fit(
    model: Model, machine: Tunable, free: Sequence[Parameter], progress: Progress | None = None
) -> Fit:
    progress = progress or Progress(most_steps(free))
    search = _Search(model, machine, {p.key: machine[p.key] for p in free}, progress)
    search.start()
    for parameter in free:
        if isinstance(parameter, Choice):
            search.choose(parameter)
    if ranges := [parameter for parameter in free if isinstance(parameter, Range)]:
        search.follow(ranges)
    return Fit(search.values, search.undetermined)


def linearise(
    model: Model, machine: Tunable, ranges: Sequence[Range], start: Values
) -> tuple[Vector, Vector]:
    """The targets' weighted errors, and their slopes against the logarithm of each key."""
    values = {**start, **{parameter.key: machine[parameter.key] for parameter in ranges}}
    return _Search(model, machine, values, Progress(0)).linearise(ranges)


def _loss(errors: Vector) -> float:
    """The soft L1 loss, which SciPy also minimises in `_descend`."""
    return float(np.sum(np.sqrt(1 + (errors / NOISE) ** 2) - 1))


class _Search:
    def __init__(
        self, model: Model, machine: Tunable, values: dict[str, Value], progress: Progress
    ) -> None:
        self.values = values
        self.undetermined: dict[str, str] = {}
        self._model, self._machine, self._progress = model, machine, progress
        self._weights = np.array(
            [1 if target.metric == "slowdown" else _TIME_WEIGHT for target in model.targets]
        )
        self._all_runs = np.arange(len(model.runs))
        self._sensitive: dict[str, Sequence[int]] = {}
        """For each key, the runs whose cycles it changed at first. Only those are retried."""

    def start(self) -> None:
        self._progress.step("simulating the starting machine")
        self._note(self.values)

    def linearise(self, ranges: Sequence[Range]) -> tuple[Vector, Vector]:
        return self._weighted(self._model.cycles(self.values)), self._slopes(ranges, self.values)

    def choose(self, choice: Choice) -> None:
        self._progress.step(f"choosing {choice.key}")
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
            self.undetermined[choice.key] = _NO_DEPENDENCE
        self._note(self.values)

    def follow(self, ranges: Sequence[Range]) -> None:
        placed = [parameter for parameter in ranges if not parameter.needs_scan]
        for steps in _STEPS:
            with self._progress.allowing(_pass_steps(ranges, steps)):
                # A scan that finds nothing is made again, since other keys may have hidden a gain.
                placed += [r for r in ranges if r not in placed and self._scan(r)]
                if placed:
                    self._progress.step("measuring the slopes")
                    slopes = self._slopes(placed, self.values)
                    self._descend(placed, Secants(slopes), steps)
        self._progress.step("settling the values")
        if placed:
            self._round_off(placed, slopes)
            self._find_undetermined(placed, slopes)
        for parameter in placed:
            if parameter.needs_scan:
                self._restore_unless_better(parameter.key)
        self._note(self.values)

    def _scan(self, parameter: Range) -> bool:
        """Search a whole range for a better value, and say whether one was found.

        A limit that is never reached has no slope to follow. So the scan closes in on the best of
        the values that have an effect, even while that is worse than having no limit.
        """
        key, now = parameter.key, self._model.cycles(self.values)
        wanted = np.geomspace(parameter.low, parameter.high, _SCAN_POINTS).tolist()
        spacing = wanted[1] / wanted[0]
        costs: dict[float, float] = {}
        for _ in range(_SCAN_ROUNDS):
            self._progress.step(f"scanning {key}")
            for value, cycles in self._try_each(parameter, wanted).items():
                if np.abs(cycles - now).max() > _NO_EFFECT:
                    costs[value] = self._cost(cycles)
            if not costs:
                self.undetermined[key] = _NO_DEPENDENCE
                return False
            best = min(costs, key=costs.__getitem__)
            spacing = math.sqrt(spacing)
            wanted = [best / spacing, best * spacing]
        self.undetermined.pop(key, None)
        if costs[best] >= _WORTHWHILE * self._cost(now):
            return False
        self.values[key] = best
        self._note(self.values)
        return True

    def _try_each(self, parameter: Range, wanted: Sequence[float]) -> dict[float, Vector]:
        """The runs' cycles at the values nearest to `wanted` that the machine allows."""
        trials = {v: self.values | {parameter.key: v} for v in map(parameter.nearest, wanted)}
        trials = {v: t for v, t in trials.items() if parameters.allows(self._machine, t)}
        every = [(trial, self._all_runs) for trial in trials.values()]
        return dict(zip(trials, self._model.cycles_of_each(every), strict=True))

    def _restore_unless_better(self, key: str) -> None:
        """Undo a scan that only compensated for another key's error, since corrected."""
        trial = self.values | {key: self._machine[key]}
        if parameters.allows(self._machine, trial):
            ours, theirs = (self._cost(self._model.cycles(v)) for v in (self.values, trial))
            if ours >= _WORTHWHILE * theirs:
                self.values = trial
                self.undetermined.pop(key, None)

    def _descend(self, ranges: Sequence[Range], secants: Secants, steps: int) -> None:
        start = self._place(ranges, self.values)
        origin = np.where([r.needs_scan for r in ranges], start, self._place(ranges, {}))
        least = math.inf

        def values_at(x: Vector) -> dict[str, Value]:
            return self.values | {
                r.key: r.nearest(math.exp(v)) for r, v in zip(ranges, x + start, strict=True)
            }

        def errors_at(x: Vector) -> Vector:
            return self._weighted(self._model.cycles(values_at(x)))

        def residuals(x: Vector) -> Vector:
            nonlocal least
            self._progress.step("following the slopes")
            if not parameters.allows(self._machine, values_at(x)):
                return np.full(len(self._weights) + len(x), math.inf)  # SciPy shortens its step.
            errors = errors_at(x)
            if _loss(errors) < least:
                least = self._note(values_at(x))
            return np.concatenate([errors, _REGULARISATION * (x + start - origin)])

        def jacobian(x: Vector) -> Vector:
            slopes = secants.at(self._place(ranges, values_at(x)), errors_at(x))
            return np.vstack([slopes, _REGULARISATION * np.eye(len(x))])

        # A little slack keeps a start that is on a bound from being pinned there.
        bounds = np.log([[r.low / 1.01 for r in ranges], [r.high * 1.01 for r in ranges]]) - start
        found = least_squares(
            residuals,
            np.zeros(len(ranges)),
            jacobian,
            bounds,
            loss="soft_l1",
            f_scale=NOISE,
            max_nfev=steps,
            ftol=0.005,
        )
        self.values = values_at(found.x)

    def _place(self, ranges: Sequence[Range], values: Values) -> Vector:
        machine = self._machine.override(values)
        return np.log([r.nearest(machine.number(r.key)) for r in ranges])

    def _round_off(self, ranges: Sequence[Range], slopes: Vector) -> None:
        """Least squares can miss an integer key's optimum by one, so try likely neighbours."""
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
        """The Jacobian: the slope of each weighted error against each range's logarithm."""
        now = self._model.cycles(values)
        moves = [self._nudged(parameter, values) for parameter in ranges]
        trials = [
            (
                trial,
                self._sensitive[parameter.key]
                if parameter.key in self._sensitive
                else self._model.may_depend_on(parameter.key, parameter.counter),
            )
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
        """The values with one key moved a step, upwards if possible, and the step's log."""
        value = self._machine.override(values).number(parameter.key)
        least = 1 if isinstance(parameter.low, int) else 0
        for wanted in (max(value * _STEP, value + least), min(value / _STEP, value - least)):
            trial = values | {parameter.key: parameter.nearest(wanted)}
            step = math.log(parameter.nearest(wanted) / value)
            if abs(step) > NOISE and parameters.allows(self._machine, trial):
                return trial, step
        return values, 1

    def _find_undetermined(self, ranges: Sequence[Range], slopes: Vector) -> None:
        """Mark the keys whose standard errors are large, for measurement errors of NOISE."""
        information = slopes.T @ slopes + _REGULARISATION**2 * np.eye(len(ranges))
        spreads = NOISE * np.sqrt(np.diag(np.linalg.inv(information)))
        for parameter, spread in zip(ranges, spreads, strict=True):
            if not self._sensitive[parameter.key]:
                self.undetermined[parameter.key] = _NO_DEPENDENCE
            elif spread > math.log(_LOOSE_FACTOR):
                self.undetermined[parameter.key] = "its effect is slight, or like another key's"
            elif self.values[parameter.key] in (parameter.low, parameter.high):
                self.undetermined[parameter.key] = "it stopped at a bound"

    def _cost(self, log_cycles: Vector) -> float:
        return _loss(self._weighted(log_cycles))

    def _weighted(self, log_cycles: Vector) -> Vector:
        return np.asarray(self._weights * self._model.errors(log_cycles))

    def _note(self, values: Values) -> float:
        """Return the loss at `values`, and report that loss as the best so far."""
        cycles = self._model.cycles(values)
        mean_error = float(np.abs(np.expm1(self._model.errors(cycles))).mean())
        self._progress.score(self._cost(cycles), mean_error)
        return self._cost(cycles)
