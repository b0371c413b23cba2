"""A study's points, and the baselines of each."""

import itertools
import math
import shlex
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from mtesim.spec import settings
from mtesim.spec.machine_keys import as_text
from mtesim.spec.runs import Run
from mtesim.spec.settings import Settings
from mtesim.sweeps.study import Level, Study
from mtesim.util.errors import UsageError

_MOST_POINTS = 100_000
_DESIGN_OPTIONS = ("tagstore", "speculative-stores", "mte", "heap", "plugin")


@dataclass(frozen=True)
class Task:
    """A run and its input."""

    run: Run
    stdin: Path | None = None

    @property
    def name(self) -> str:
        """A readable name, which is equal for equal tasks."""
        run = self.run
        guest = [run.workload, *run.words] if run.workload else [shlex.join(run.words)]
        usual = ("--cpus=1", "--skip-insts=0", "--seed=1", "--compiler=gcc")
        options = run.arguments()[: -len(run.words) - 1]
        words = guest + [o[2:].removeprefix("set=") for o in options if o not in usual]
        return " ".join([*words, *([f"< {self.stdin}"] if self.stdin else [])])

    def without_timing(self) -> "Task":
        return replace(self, run=self.run.without_timing())

    def without_platform_mte(self) -> "Task":
        return replace(self, run=self.run.with_keys({"tagstore.platform_mte": "false"}))

    def repetitions(self) -> list["Task"]:
        return [replace(self, run=run) for run in self.run.repetitions()]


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
    undesigned: Task | None = None
    """The baseline with no varied design, from which all designs get their common baseline."""
    repeats: tuple["Point", ...] = ()
    """With --repeat, the point again with each other seed and layout."""

    @property
    def mte(self) -> str:
        return as_text(self.settings.get("mte", "sync"))


def of(study: Study) -> list[Point]:
    """The study's points, each after its baseline. A value that no point can use is refused."""
    if (count := sum(math.prod(map(len, grid.values())) for grid in study.grids)) > _MOST_POINTS:
        raise UsageError(f"that is {count:,} points, and a sweep may have {_MOST_POINTS:,}")
    designs = design_keys(study)
    listed = [
        _pair(study, designs, dict(zip(grid, levels, strict=True)))
        for grid in study.grids
        for levels in itertools.product(*grid.values())
    ]
    _refuse_unusable_levels([point for point, _ in listed])

    points: dict[object, Point] = {}
    for point, baseline in listed:
        if baseline:
            points.setdefault(_identity(baseline), baseline)
        points[_identity(point)] = point
    return list(points.values())


def _pair(
    study: Study, designs: set[str], levels: Mapping[str, Level]
) -> tuple[Point, Point | None]:
    """A point, and the row of its baseline."""
    changes = settings.merged({"mte": "off"}, study.baseline)
    base_levels = {**levels, **{k: study.level(k, v) for k, v in changes.items() if k in levels}}
    unvaried = {key: value for key, value in changes.items() if key not in levels}
    table, base_table = (
        settings.merged(study.fixed, *(level.settings for level in chosen.values()), more)
        for chosen, more in ((levels, {}), (base_levels, unvaried))
    )
    labels, base_labels = (
        {key: level.label for key, level in chosen.items()} for chosen in (levels, base_levels)
    )
    try:
        task, base = _task(table), _baseline(base_table)
    except UsageError as error:
        return Point(labels, table, refusal=str(error)), None
    point, *repeats = (
        Point(labels, table, *pair)
        for pair in zip(task.repetitions(), itertools.cycle(base.repetitions()))
    )
    added = Point(base_labels, base_table, point.baseline, point.baseline, is_added=True)
    kept = (v.settings for k, v in base_levels.items() if k in changes or k not in designs)
    undesigned = None
    with suppress(UsageError):  # The settings that are left may make no machine.
        undesigned = _baseline(settings.merged(study.fixed, *kept, unvaried)).repetitions()[0]
    return replace(point, undesigned=undesigned, repeats=tuple(repeats)), added


def design_keys(study: Study) -> set[str]:
    """The varied keys whose levels change the design, and not the guest's work."""
    levels = ((key, level) for grid in study.grids for key in grid for level in grid[key])
    others = {key for key, level in levels if not all(map(_is_design, level.settings))}
    return set(study.keys) - others


def _is_design(name: str) -> bool:
    """Whether a setting, such as a machine key, changes the design and not the guest's work."""
    return name in _DESIGN_OPTIONS or ("." in name and not name.startswith("env."))


def _task(table: Settings) -> Task:
    return Task(settings.run_of(dict(sorted(table.items()))), settings.stdin_of(table))


def _baseline(table: Settings) -> Task:
    """With MTE off, it is off in every program of a mix."""
    task = _task(table)
    return replace(task, run=task.run.with_mode("off")) if task.run.mte == "off" else task


def _identity(point: Point) -> object:
    return frozenset(point.labels.items()), point.task.name if point.task else point.refusal


def _refuse_unusable_levels(points: list[Point]) -> None:
    """Refuse a level that is valid in no point. One bad combination only fails its point."""
    possible = {label for point in points if point.task for label in point.labels.items()}
    for point in points:
        if point.refusal and not (point.labels and possible.issuperset(point.labels.items())):
            raise UsageError(point.refusal)
