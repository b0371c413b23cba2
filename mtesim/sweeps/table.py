"""results.csv: a row for each point."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mtesim import overhead
from mtesim.errors import UsageError
from mtesim.machine_keys import as_text
from mtesim.results import Result
from mtesim.runs import DEFAULT_MACHINE, DEFAULT_WORKLOAD
from mtesim.sweeps.points import Point, Task
from mtesim.validation import saving

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1
FILE_NAME = "results.csv"
DESCRIPTIONS = ("workload", "params", "machine", "mte")
OUTCOMES = (
    "status",
    "cycles",
    "slowdown",
    "gem5_slowdown",
    "published_slowdown",
    "published_source",
    "baseline",
    "baseline_cycles",
    "cycles_per_op",
    "instructions",
    "peak_pages",
    "memory_ratio",
)
_ONLY_IF_USED = ("gem5_slowdown", "published_slowdown", "published_source")
TRAILERS = ("role", "engine", "error", "folder", "format")

Row = dict[str, Any]


@dataclass
class Progress:
    """What one engine has made of the tasks so far, by their names."""

    engine: str
    results: dict[str, Result] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    folders: dict[str, str] = field(default_factory=dict)

    def baseline_of(self, point: Point) -> tuple[str, Task] | None:
        """Which kind it is shows only once the run with MTE off has been made."""
        if not point.task or not point.baseline:
            return None
        off = self.results.get(point.baseline.name)
        if off and off.pages_tagged and point.baseline.run.mte == "off":
            return overhead.TIMING_OFF, point.task.without_timing()
        return overhead.MTE_OFF, point.baseline

    def failure_of(self, point: Point) -> str | None:
        if not point.task or not (baseline := self.baseline_of(point)):
            return point.refusal
        if why := self.failures.get(baseline[1].name):
            why = f"its baseline failed: {why}"
        return self.failures.get(point.task.name, why)

    def slowdown_of(self, point: Point) -> float | None:
        if not point.task or not (baseline := self.baseline_of(point)):
            return None
        own, base = (self.results.get(task.name) for task in (point.task, baseline[1]))
        return round(own.cycles / base.cycles, 5) if own and base else None


def row(point: Point, progress: Progress, second: Progress | None = None) -> Row:
    """`second` is gem5's, where it confirms the quick engine."""
    cells: Row = {**_describe(point), **point.labels, "engine": progress.engine, "format": FORMAT}
    cells |= {"mte": point.mte, "role": "baseline" if point.is_added else "point"}
    if not point.task or not (baseline := progress.baseline_of(point)):
        return cells | {"status": "failed", "error": point.refusal}

    name, base_name = point.task.name, baseline[1].name
    error = progress.failure_of(point)
    if not error and second and (why := second.failure_of(point)):
        error = f"in gem5, {why}"
    slowdown = progress.slowdown_of(point)
    cells |= {
        "status": "failed" if error else "ok" if slowdown else "pending",
        "error": error,
        "folder": progress.folders.get(name),
        "slowdown": slowdown,
    }
    if second:
        cells["gem5_slowdown"] = second.slowdown_of(point)
    if result := progress.results.get(name):
        per_op = result.cycles_per_op and round(result.cycles_per_op, 5)
        cells |= {"cycles": result.cycles, "cycles_per_op": per_op}
        cells |= {"instructions": result.instructions, "peak_pages": result.peak_pages}
        cells |= result.counters
    if base := progress.results.get(base_name):
        cells |= {"baseline": baseline[0], "baseline_cycles": base.cycles}
    if result and base and base.peak_pages:
        cells["memory_ratio"] = round(result.peak_pages / base.peak_pages, 5)
    return cells


def write(path: Path, keys: Sequence[str], rows: Sequence[Mapping[str, object]]) -> None:
    first = list(dict.fromkeys([*DESCRIPTIONS, *keys]))
    present = {name for cells in rows for name in cells}
    outcomes = [name for name in OUTCOMES if name in present or name not in _ONLY_IF_USED]
    counters = sorted(present - {*first, *OUTCOMES, *TRAILERS})
    columns = [*first, *outcomes, *counters, *TRAILERS]
    saving.write(path, [columns, *([cells.get(name) for name in columns] for cells in rows)])


def read(folder: Path) -> "pd.DataFrame":
    import pandas as pd

    path = folder / FILE_NAME
    try:
        frame = pd.read_csv(path, encoding="utf-8-sig", keep_default_na=False, na_values=[""])
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, csv.Error) as error:
        raise UsageError(f"{path} is not a sweep's results: {error}") from None
    if "format" not in frame or "slowdown" not in frame:
        raise UsageError(f"{path} is not a sweep's results: it needs a format and a slowdown")
    for version in set(frame["format"]) - {FORMAT}:
        raise UsageError(f"{path} has format {version}, which this mtesim does not read")
    for name in frame.select_dtypes("object"):
        frame[name] = frame[name].map(lambda c: saving.unguard(c) if isinstance(c, str) else c)
    return frame.rename(columns=saving.unguard)


def _describe(point: Point) -> Row:
    machine = Path(as_text(point.settings.get("machine", DEFAULT_MACHINE))).stem
    if not point.task:
        guest = point.settings.get("program") or point.settings.get("workload", DEFAULT_WORKLOAD)
        return {"workload": as_text(guest), "machine": machine}
    run = point.task.run
    params = [f"{key}={value}" for key, value in run.parameters().items()] or run.words[1:]
    guest = run.workload or Path(run.words[0]).name
    return {"workload": guest, "params": " ".join(params), "machine": machine}
