"""Pairs the model's points with the reference's, and measures how far apart they are."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import SupportsFloat, TypeVar

import numpy as np
from numpy.typing import NDArray

from mtesim.spec.bands import CLIFF as CLIFF
from mtesim.util.errors import UsageError
from mtesim.validation.partners import Runs
from mtesim.validation.points import Point

_SAME_CLOCK = 0.005
_MAX_EXTRA_PAIRS = 1_000_000  # what-ifs multiply: each meets every source of its experiment

_Array = NDArray[np.float64]
_Values = TypeVar("_Values", float, _Array)


def _error_pct(predicted: _Values, measured: _Values) -> _Values:
    return 100 * (predicted / measured - 1)


@dataclass(slots=True, unsafe_hash=True)
class Pair:
    """A simulated point beside a reference point. `predicted` is in the reference's metric."""

    model: Point
    reference: Point
    predicted: float

    @property
    def role(self) -> str:
        """The reference's role, or "what-if" for a run of a changed machine."""
        return "what-if" if self.model.variant else self.reference.role

    @property
    def is_scored(self) -> bool:
        return self.role in ("fit", "holdout")

    @property
    def is_slowdown(self) -> bool:
        return self.reference.metric == "slowdown"

    @property
    def error_pct(self) -> float:
        """Positive when the model is too slow."""
        return _error_pct(self.predicted, self.reference.value)

    @property
    def clocks_differ(self) -> bool:
        ours, theirs = self.model.ghz, self.reference.ghz
        return bool(ours and theirs and not math.isclose(ours, theirs, rel_tol=_SAME_CLOCK))


@dataclass(slots=True, unsafe_hash=True)
class Unmatched:
    """A point that could not be compared."""

    point: Point
    why: str


@dataclass(frozen=True)
class Score:
    """Absolute errors over the points of one role. An error is None if it has no points.

    `baselines` counts every time: those with MTE off, and those of workloads with no baseline.
    """

    slowdowns: int
    mean_abs_error_pct: float | None
    median_abs_error_pct: float | None
    worst_abs_error_pct: float | None
    spread_mean_abs_error_pct: float | None
    mte_is_free_mean_abs_error_pct: float | None
    baselines: int
    baseline_mean_abs_error_pct: float | None
    baseline_median_abs_error_pct: float | None
    baseline_worst_abs_error_pct: float | None
    cliffs_found: int
    cliffs_missed: int
    cliffs_invented: int

    def exceeds(self, max_error_pct: float) -> bool:
        """Whether the mean slowdown error is past a limit, by more than rounding."""
        return round(self.mean_abs_error_pct or 0, 9) > max_error_pct


@dataclass(frozen=True)
class Comparison:
    """Everything that a report shows."""

    pairs: list[Pair]
    unmatched: list[Unmatched]
    holdout: Score
    fit: Score

    @cached_property
    def emulators(self) -> list[str]:
        """The engines of those reference points that are not silicon."""
        return sorted({p.reference.engine for p in self.pairs if not p.reference.is_silicon})

    @property
    def reference_name(self) -> str:
        return "reference" if self.emulators else "silicon"


def score(model: Sequence[Point], reference: Sequence[Point]) -> Comparison:
    """Compare two sets of points. Having none in common is an error."""
    pairs, unmatched = _match(model, reference)
    if not pairs:
        raise UsageError(
            "the simulated and hardware files have no comparable point in common; for example:"
            + "".join(
                f"\n  {u.point.where}: {u.point.experiment} mte={u.point.mte}: {u.why}"
                for u in unmatched[:1] + unmatched[1:][-1:]
            )
        )
    return Comparison(pairs, unmatched, score_role(pairs, "holdout"), score_role(pairs, "fit"))


def _match(
    model: Sequence[Point], reference: Sequence[Point]
) -> tuple[list[Pair], list[Unmatched]]:
    runs = Runs(model)
    pairs, unmatched, used = [], [], set()
    most = len(model) + len(reference) + _MAX_EXTRA_PAIRS
    for point in reference:
        partners = runs.partners(point)
        if not partners:
            unmatched.append(Unmatched(point, "not simulated"))
        for partner in partners:
            used.add(id(partner))
            if (partner.metric == "slowdown") != (point.metric == "slowdown"):
                unmatched.append(Unmatched(point, "a time cannot be compared with a slowdown"))
            elif (predicted := partner.time_in(point.metric, point.ghz)) is None:
                unmatched.append(Unmatched(point, "no ghz to convert between ns and cycles"))
            else:
                pairs.append(Pair(partner, point, predicted))
        if len(pairs) + len(unmatched) > most:
            raise UsageError(
                f"{point.where}: pairing each variant with each measurement of {point.experiment} "
                f"makes over {most:,} pairs; compare fewer variants at a time"
            )
    # A baseline is not unmatched if its experiment's slowdown was compared.
    compared = {pair.model.experiment for pair in pairs if pair.is_slowdown}
    unmatched += [
        Unmatched(point, "not measured")
        for point in model
        if id(point) not in used and not (point.mte == "off" and point.experiment in compared)
    ]
    return pairs, unmatched


def score_role(pairs: Sequence[Pair], role: str) -> Score:
    ours = [pair for pair in pairs if pair.reference.role == role and not pair.model.variant]
    slowdowns = [pair for pair in ours if pair.reference.metric == "slowdown"]
    predicted = np.array([pair.predicted for pair in slowdowns])
    measured = np.array([pair.reference.value for pair in slowdowns])
    low = np.array([pair.reference.low for pair in slowdowns])
    high = np.array([pair.reference.high for pair in slowdowns])
    errors = _error_pct(predicted, measured)
    baseline_errors = np.array([p.error_pct for p in ours if p.reference.metric != "slowdown"])
    in_model, in_reference = predicted >= CLIFF, measured >= CLIFF
    return Score(
        slowdowns=len(errors),
        mean_abs_error_pct=_abs(np.mean, errors),
        median_abs_error_pct=_abs(np.median, errors),
        worst_abs_error_pct=_abs(np.max, errors),
        spread_mean_abs_error_pct=_abs(np.mean, _error_pct(predicted, predicted.clip(low, high))),
        mte_is_free_mean_abs_error_pct=_abs(np.mean, _error_pct(np.ones_like(measured), measured)),
        baselines=len(baseline_errors),
        baseline_mean_abs_error_pct=_abs(np.mean, baseline_errors),
        baseline_median_abs_error_pct=_abs(np.median, baseline_errors),
        baseline_worst_abs_error_pct=_abs(np.max, baseline_errors),
        cliffs_found=int(np.sum(in_model & in_reference)),
        cliffs_missed=int(np.sum(~in_model & in_reference)),
        cliffs_invented=int(np.sum(in_model & ~in_reference)),
    )


def _abs(statistic: Callable[[_Array], SupportsFloat], errors: _Array) -> float | None:
    return float(statistic(np.abs(errors))) if len(errors) else None
