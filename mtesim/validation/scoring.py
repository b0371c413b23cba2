"""Pairs the model's points with the reference's, and measures how far apart they are."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from mtesim.errors import UsageError
from mtesim.validation.points import Experiment, Point

CLIFF = 1.5  # a slowdown of this much or more
_SAME_CLOCK = 0.005


def _error_pct(predicted: float, measured: float) -> float:
    return 100 * (predicted / measured - 1)


@dataclass(frozen=True)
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
    def spread_error_pct(self) -> float:
        """The error to the nearest edge of the reference's spread: zero inside it."""
        nearest = min(max(self.predicted, self.reference.low), self.reference.high)
        return _error_pct(self.predicted, nearest)

    @property
    def clocks_differ(self) -> bool:
        ours, theirs = self.model.ghz, self.reference.ghz
        return bool(ours and theirs and not math.isclose(ours, theirs, rel_tol=_SAME_CLOCK))


@dataclass(frozen=True)
class Unmatched:
    """A point that could not be compared."""

    point: Point
    why: str


@dataclass(frozen=True)
class Score:
    """Absolute errors over the points of one role. An error is None if it has no points."""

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

    @property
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
    return Comparison(pairs, unmatched, _score_role(pairs, "holdout"), _score_role(pairs, "fit"))


def _match(
    model: Sequence[Point], reference: Sequence[Point]
) -> tuple[list[Pair], list[Unmatched]]:
    runs: dict[tuple[Experiment, str], dict[str, list[Point]]] = defaultdict(dict)
    for point in model:
        runs[point.experiment, point.mte].setdefault(point.variant, []).append(point)

    pairs, unmatched, used = [], [], set()
    for point in reference:
        partners = [
            _nearest_clock(candidates, point.ghz)
            for variant, candidates in runs.get((point.experiment, point.mte), {}).items()
            if point.variant in ("", variant)
        ]
        if not partners:
            unmatched.append(Unmatched(point, "not simulated"))
        for partner in partners:
            used.add(partner.where)
            predicted = partner.time_in(point.metric, point.ghz)
            if predicted is None:
                unmatched.append(Unmatched(point, "no ghz to convert between ns and cycles"))
            else:
                pairs.append(Pair(partner, point, predicted))
    unmatched += [Unmatched(point, "not measured") for point in model if point.where not in used]
    return pairs, unmatched


def _nearest_clock(candidates: Sequence[Point], ghz: float | None) -> Point:
    """The run at the reference's clock. With none given, assume an unpinned core: the fastest."""

    def distance(point: Point) -> float:
        if point.ghz is None:
            return math.inf if ghz else -math.inf
        return abs(point.ghz - ghz) if ghz else -point.ghz

    best, *others = sorted(candidates, key=distance)
    if others and others[0].ghz == best.ghz:
        raise UsageError(
            f"{others[0].where}: {best.experiment} mte={best.mte} is also at {best.where} with "
            "another engine, source or role; compare one set of simulated results at a time"
        )
    return best


def _score_role(pairs: Sequence[Pair], role: str) -> Score:
    slowdowns = [pair for pair in pairs if pair.role == role and pair.is_slowdown]
    baselines = [pair for pair in pairs if pair.role == role and not pair.is_slowdown]
    errors = [abs(pair.error_pct) for pair in slowdowns]
    baseline_errors = [abs(pair.error_pct) for pair in baselines]
    cliffs = [(pair.predicted >= CLIFF, pair.reference.value >= CLIFF) for pair in slowdowns]
    return Score(
        slowdowns=len(slowdowns),
        mean_abs_error_pct=_mean_abs(errors),
        median_abs_error_pct=statistics.median(errors) if errors else None,
        worst_abs_error_pct=max(errors, default=None),
        spread_mean_abs_error_pct=_mean_abs(pair.spread_error_pct for pair in slowdowns),
        mte_is_free_mean_abs_error_pct=_mean_abs(
            _error_pct(1, pair.reference.value) for pair in slowdowns
        ),
        baselines=len(baselines),
        baseline_mean_abs_error_pct=_mean_abs(baseline_errors),
        baseline_median_abs_error_pct=statistics.median(baseline_errors) if baselines else None,
        baseline_worst_abs_error_pct=max(baseline_errors, default=None),
        cliffs_found=cliffs.count((True, True)),
        cliffs_missed=cliffs.count((False, True)),
        cliffs_invented=cliffs.count((True, False)),
    )


def _mean_abs(errors: Iterable[float]) -> float | None:
    sizes = [abs(error) for error in errors]
    return statistics.fmean(sizes) if sizes else None
