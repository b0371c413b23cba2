"""Running a study."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from mtesim.batch import Batch, cluster
from mtesim.batch.jobs import LocalWorkers, Workers
from mtesim.engines import selection
from mtesim.engines.interface import Engine
from mtesim.setup import building
from mtesim.sweeps import points, published, table
from mtesim.sweeps.points import Point, Task
from mtesim.sweeps.progress import Progress
from mtesim.sweeps.study import Study
from mtesim.sweeps.table import Row
from mtesim.util import locks
from mtesim.util.errors import UsageError

_WRITE_EVERY_SECONDS = 5


@dataclass(frozen=True)
class Options:
    out: Path
    jobs: int
    engine: str = "auto"
    """With "auto", the study's own choice of engine applies."""
    scheduler: str | None = None
    time_limit: float | None = None
    confirm: bool = False
    rerun: bool = False


def run(study: Study, options: Options) -> list[Row]:
    """Simulate what is not yet done, and write the results and the report."""
    from mtesim.sweeps import report  # matplotlib is slow to load.

    for key in set(study.keys) & {*table.OUTCOMES, *table.TRAILERS, "params"}:
        raise UsageError(f"{key} is a column of the results, and cannot be varied")
    building.ensure_mechanisms(study.plugins)
    todo = points.of(study)
    wanted = study.engine if options.engine == "auto" else options.engine
    if options.confirm and wanted == "gem5":
        raise UsageError("--confirm checks the quick engine in gem5, so it needs --engine quick")
    stages = [(_engine("quick" if options.confirm else wanted, todo), todo)]
    if options.confirm:
        chosen = _to_confirm(study, todo)
        stages.append((_engine("gem5", chosen), chosen))
    made = [Progress(engine.name) for engine, _ in stages]

    def save() -> list[Row]:
        rows = [table.row(point, *made) for point in todo]
        for point, row in zip(todo, rows, strict=True):
            if not point.is_added:
                row.update(published.cells(study.published, point.labels))
        table.write(options.out / table.FILE_NAME, study.keys, rows)
        return rows

    with ExitStack() as stack:
        workers: Workers = LocalWorkers(options.jobs)
        if options.scheduler:
            workers = stack.enter_context(cluster.connect(options.scheduler))
        stack.enter_context(locks.held(options.out / "lock"))
        report.forget(options.out)
        try:
            for (engine, its_points), progress in zip(stages, made, strict=True):
                _Stage(engine, workers, options, progress, save).simulate(its_points)
        finally:
            rows = save()
        report.write(options.out, study, rows, made)
    return rows


def _engine(name: str, todo: Sequence[Point]) -> Engine:
    return selection.ready(name, [point.task.run for point in todo if point.task])


def _to_confirm(study: Study, todo: Sequence[Point]) -> list[Point]:
    chosen = [
        replace(point, undesigned=None, repeats=())
        for point in todo
        if not point.is_added
        and all(point.labels.get(key) in labels for key, labels in study.confirm.items())
    ]
    if not chosen:
        raise UsageError("no point of this sweep is among those that the study confirms")
    return chosen


@dataclass(frozen=True)
class _Stage:
    """The part of a sweep that one engine runs. With --confirm there are two stages."""

    engine: Engine
    workers: Workers
    options: Options
    progress: Progress
    save: Callable[[], object]

    def simulate(self, todo: Sequence[Point]) -> None:
        every = [each for point in todo for each in (point, *point.repeats)]
        self._batch(task for point in every for task in (point.task, point.baseline))
        # Which further baselines are needed depends on the results of the runs above.
        own = [found[1] for point in every if (found := self.progress.baseline_of(point))]
        measured = [p for p in todo if p.task and p.task.name in self.progress.results]
        self._batch([*own, *map(self.progress.common_baseline_of, measured)])

    def _batch(self, tasks: Iterable[Task | None]) -> None:
        progress, out = self.progress, self.options.out
        new = {task.name: task for task in tasks if task and task.name not in progress.folders}
        if not new:
            return
        batch = Batch(
            self.engine,
            {name: task.run for name, task in new.items()},
            out,
            self.workers,
            time_limit=self.options.time_limit,
            stdin={name: task.stdin for name, task in new.items() if task.stdin},
            rerun=self.options.rerun,
        )
        progress.folders |= {name: str(batch.folder_of(name).relative_to(out)) for name in new}
        due = time.monotonic() + _WRITE_EVERY_SECONDS
        try:
            for name, result in batch:
                progress.results[name] = result
                if time.monotonic() >= due:
                    self.save()
                    due = time.monotonic() + _WRITE_EVERY_SECONDS
        finally:
            # With no folder's name in them, the results are the same wherever they are made.
            progress.failures |= {
                n: why.replace(f"see {out}/", "see ") for n, why in batch.failures.items()
            }
