"""Reduces measurement rows to points: one baseline time or one slowdown for each experiment."""

import math
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pandas as pd

from mtesim.errors import UsageError

# Any other engine is taken for a simulator or an emulator.
SILICON_ENGINES = ("", "native", "silicon", "hardware")


class Experiment(NamedTuple):
    """What was run, whatever the mode."""

    machine: str
    workload: str
    params: str

    def __str__(self) -> str:
        return " ".join(filter(None, self))


@dataclass(frozen=True)
class Point:
    """The median of repeated rows, with their spread."""

    experiment: Experiment
    mte: str
    metric: str
    value: float
    low: float
    high: float
    ghz: float | None
    engine: str
    variant: str
    source: str
    role: str
    reason: str
    where: str  # FILE:LINE of its first row

    @property
    def is_silicon(self) -> bool:
        return self.engine in SILICON_ENGINES

    def time_in(self, metric: str, ghz: float | None) -> float | None:
        """This time in another unit, by its own clock or else `ghz`. None if neither is known."""
        if metric == self.metric:
            return self.value
        clock = self.ghz or ghz
        if clock is None:
            return None
        return self.value * clock if metric == "cycles_per_op" else self.value / clock


def reduce(table: pd.DataFrame) -> list[Point]:
    """A time for each `off` measurement in `table`, and a slowdown for each other mode."""
    repeats: dict[tuple[object, ...], list[Any]] = defaultdict(list)
    columns = ["machine", "workload", "params", "mte", "engine", "variant", "source", "role"]
    details = ["ghz", "metric", "value", "spread_low", "spread_high", "reason", "file", "line"]
    for row in table[columns + details].itertuples(index=False):
        repeats[(*row[: len(columns)], None if pd.isna(row.ghz) else row.ghz)].append(row)
    points = [point for rows in repeats.values() if (point := _median(rows))]

    baselines: dict[tuple[Experiment, str], list[Point]] = defaultdict(list)
    for point in points:
        if point.mte == "off":
            baselines[point.experiment, point.engine].append(point)
    return [
        point
        if point.mte == "off" or point.metric == "slowdown"
        else _slowdown(point, _baseline(point, baselines[point.experiment, point.engine]))
        for point in points
    ]


def _median(rows: Sequence[Any]) -> Point | None:
    """Reduce the rows of one mode, which may give it in several metrics."""
    first = rows[0]
    by_metric: dict[str, list[Any]] = defaultdict(list)
    for row in rows:
        if (row.mte, row.metric) != ("off", "slowdown"):
            by_metric[row.metric].append(row)
        elif row.value != 1:
            raise UsageError(f"{row.file}:{row.line}: the slowdown of mte=off can only be 1")
    if not by_metric:
        return None
    medians = {m: statistics.median(row.value for row in group) for m, group in by_metric.items()}
    metric = next(m for m in ("slowdown", "cycles_per_op", "ns_per_op") if m in medians)

    ghz = None if math.isnan(first.ghz) else first.ghz
    if ghz is None and {"cycles_per_op", "ns_per_op"} <= medians.keys():
        ghz = round(medians["cycles_per_op"] / medians["ns_per_op"], 3)
    edges = [
        edge
        for row in by_metric[metric]
        for edge in (row.value, row.spread_low, row.spread_high)
        if not math.isnan(edge)
    ]
    return Point(
        experiment=Experiment(first.machine, first.workload, first.params),
        mte=first.mte,
        metric=metric,
        value=medians[metric],
        low=min(edges),
        high=max(edges),
        ghz=ghz,
        engine=first.engine,
        variant=first.variant,
        source=first.source,
        role=first.role,
        reason=first.reason,
        where=f"{first.file}:{first.line}",
    )


def _baseline(point: Point, candidates: Sequence[Point]) -> Point:
    """The `off` time taken most like `point`. A what-if may share the plain machine's."""

    def likeness(baseline: Point) -> tuple[bool, ...]:
        return (
            baseline.variant == point.variant,
            baseline.source == point.source,
            baseline.ghz == point.ghz,
            baseline.role == point.role,
        )

    usable = [baseline for baseline in candidates if baseline.variant in (point.variant, "")]
    if not usable:
        raise UsageError(
            f"{point.where}: {point.experiment} has a time for mte={point.mte} but none for "
            "mte=off; add that baseline, or give a slowdown"
        )
    best, *others = sorted(usable, key=likeness, reverse=True)
    if others and likeness(others[0]) == likeness(best):
        raise UsageError(
            f"{point.where}: its baseline could be {best.where} or {others[0].where}; "
            "give it the source and ghz of one of them"
        )
    return best


def _slowdown(point: Point, baseline: Point) -> Point:
    time = baseline.time_in(point.metric, point.ghz)
    if time is None:
        raise UsageError(
            f"{point.where}: this is {point.metric} but its baseline at {baseline.where} is "
            f"{baseline.metric}; add a ghz column"
        )
    doubtful = baseline if baseline.role == "suspect" and point.role != "suspect" else point
    return replace(
        point,
        metric="slowdown",
        value=point.value / time,
        low=point.low / (time * baseline.high / baseline.value),
        high=point.high / (time * baseline.low / baseline.value),
        role=doubtful.role,
        reason=doubtful.reason,
    )
