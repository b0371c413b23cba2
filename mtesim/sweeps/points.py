"""A study's points, and the baseline of each."""

import itertools
import math
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from mtesim import settings
from mtesim.errors import UsageError
from mtesim.runs import Run
from mtesim.settings import Settings
from mtesim.sweeps.study import Study

_MOST_POINTS = 100_000


@dataclass(frozen=True)
class Task:
    """A run and its input."""

    run: Run
    stdin: Path | None = None

    @property
    def name(self) -> str:
        """The same for tasks that are the same, and readable."""
        run = self.run
        guest = [run.workload, *run.words] if run.workload else [shlex.join(run.words)]
        usual = ("--cpus=1", "--skip-insts=0", "--seed=1", "--compiler=gcc")
        options = run.arguments()[: -len(run.words) - 1]
        words = guest + [o[2:].removeprefix("set=") for o in options if o not in usual]
        return " ".join([*words, *([f"< {self.stdin}"] if self.stdin else [])])

    def without_timing(self) -> "Task":
        return replace(self, run=self.run.with_keys({"mte.timing": "false"}))


@dataclass(frozen=True)
class Point:
    """A row of the results. If its settings make no run, `refusal` says why."""

    labels: Mapping[str, str]
    settings: Settings
    task: Task | None = None
    baseline: Task | None = None
    refusal: str = ""
    is_added: bool = False
    """A baseline that the study does not itself list."""

    @property
    def mte(self) -> str:
        return settings.as_text(self.settings.get("mte", "sync"))


def of(study: Study) -> list[Point]:
    """Each one follows its baseline. A value that no point can have is refused."""
    if (count := sum(math.prod(map(len, grid.values())) for grid in study.grids)) > _MOST_POINTS:
        raise UsageError(f"that is {count:,} points, and a sweep may have {_MOST_POINTS:,}")
    listed = [
        _point(
            {key: level.label for key, level in zip(grid, levels, strict=True)},
            settings.merged(study.fixed, *(level.settings for level in levels)),
            study,
        )
        for grid in study.grids
        for levels in itertools.product(*grid.values())
    ]
    _refuse_hopeless(listed)

    points: dict[object, Point] = {}
    for point in listed:
        if point.baseline:
            points.setdefault(_identity(added := _baseline_row(point, study)), added)
        points[_identity(point)] = point
    return list(points.values())


def _task(table: Settings) -> Task:
    return Task(settings.run_of(dict(sorted(table.items()))), settings.stdin_of(table))


def _point(labels: Mapping[str, str], table: Settings, study: Study) -> Point:
    try:
        return Point(labels, table, _task(table), _task(_of_baseline(table, study)))
    except UsageError as error:
        return Point(labels, table, refusal=str(error))


def _of_baseline(table: Settings, study: Study) -> Settings:
    return settings.merged(table, {"mte": "off"}, study.baseline)


def _baseline_row(point: Point, study: Study) -> Point:
    changed = settings.merged({"mte": "off"}, study.baseline)
    labels = {k: settings.as_text(changed.get(k, label)) for k, label in point.labels.items()}
    table = _of_baseline(point.settings, study)
    return Point(labels, table, point.baseline, point.baseline, is_added=True)


def _identity(point: Point) -> object:
    return frozenset(point.labels.items()), point.task.name if point.task else point.refusal


def _refuse_hopeless(points: list[Point]) -> None:
    possible = {label for point in points if point.task for label in point.labels.items()}
    for point in points:
        if point.refusal and not (point.labels and possible.issuperset(point.labels.items())):
            raise UsageError(point.refusal)
