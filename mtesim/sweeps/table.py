"""results.csv: a row for each point."""

import csv
import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mtesim.engines import estimates, overhead, rate, trust
from mtesim.engines.results import Result
from mtesim.report import csv_files
from mtesim.spec.machine_keys import as_text
from mtesim.spec.runs import DEFAULT_MACHINE, DEFAULT_WORKLOAD
from mtesim.sweeps.points import Point
from mtesim.sweeps.progress import Progress
from mtesim.util.errors import UsageError

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1
FILE_NAME = "results.csv"
DESCRIPTIONS = ("workload", "params", "machine", "mte")
SPREAD = ("slowdown_mean", "slowdown_min", "slowdown_max")
INTERVAL = ("slowdown_low", "slowdown_high")
OUTCOMES = (
    "status",
    "cycles",
    "cycles_error_percent",
    "slowdown",
    *INTERVAL,
    "common_slowdown",
    *SPREAD,
    "gem5_slowdown",
    "published_slowdown",
    "published_source",
    "baseline",
    "baseline_cycles",
    "common_baseline_cycles",
    "cycles_per_op",
    "instructions",
    "peak_pages",
    "memory_ratio",
)
_ONLY_IF_USED = (
    *SPREAD,
    *INTERVAL,
    "cycles_error_percent",
    "gem5_slowdown",
    "published_slowdown",
    "published_source",
)
_KERNEL_TOTALS = ("cycles", "instructions", "checked")
TRAILERS = ("role", "engine", "error", "warnings", "folder", "format")
WARNING_SEPARATOR = " | "

Row = dict[str, Any]


def row(point: Point, progress: Progress, second: Progress | None = None) -> Row:
    """A point's row. With --confirm, `second` has gem5's results."""
    cells: Row = {**_describe(point), **point.labels, "engine": progress.engine, "format": FORMAT}
    cells |= {"mte": point.mte, "role": "baseline" if point.is_added else "point"}
    if not point.task or not (baseline := progress.baseline_of(point)):
        return cells | {"status": "failed", "error": point.refusal}

    name, base_name = point.task.name, baseline[1].name
    error = progress.failure_of(point)
    if not error and second and (why := second.failure_of(point)):
        error = f"in gem5, {why}"
    slowdown = progress.slowdown_of(point)
    slowdowns = [slowdown, *map(progress.slowdown_of, point.repeats)]
    warnings = progress.warnings_of(point) + (second.warnings_of(point) if second else [])
    cells |= {
        "status": "failed" if error else "ok" if all(slowdowns) else "pending",
        "warnings": WARNING_SEPARATOR.join(dict.fromkeys(warnings)),
        "error": error,
        "folder": progress.folders.get(name),
        "slowdown": slowdown,
        "machine_file": point.task.run.machine_file,
    }
    if point.repeats and len(known := list(filter(None, slowdowns))) == len(slowdowns):
        spread = round(statistics.fmean(known), 5), min(known), max(known)
        cells |= dict(zip(SPREAD, spread, strict=True))
    if second:
        cells["gem5_slowdown"] = second.slowdown_of(point)
    if result := progress.results.get(name):
        per_op = result.cycles_per_op and round(result.cycles_per_op, 5)
        cells |= {"cycles": result.cycles, "cycles_per_op": per_op}
        cells |= {"instructions": result.instructions, "peak_pages": result.peak_pages}
        cells |= {**result.counters, **_costs_in_memory(result)}
        if system := result.system:
            kernel = system.total(in_kernel=True)
            cells |= {f"{name}_in_kernel": kernel[name] for name in _KERNEL_TOTALS}
            cells |= {"most_skew_cycles": system.most_skew_cycles, **system.metrics}
        if result.sampling:
            cells["cycles_error_percent"] = result.sampling.error_percent
    if base := progress.results.get(base_name):
        cells |= {"baseline": baseline[0], "baseline_cycles": base.cycles}
    if slowdown and result and base and (ends := estimates.slowdown_interval(result, base)):
        cells |= {name: round(end, 5) for name, end in zip(INTERVAL, ends, strict=True)}
    if slowdown and result and base and len(result.programs) > 1:
        for number, each in enumerate(rate.with_slowdowns(result, base), 1):
            cells[f"program_{number}_slowdown"] = each.slowdown and round(each.slowdown, 5)
    if result and base and base.peak_pages:
        cells["memory_ratio"] = round(result.peak_pages / base.peak_pages, 5)
    common = progress.common_baseline_of(point)
    shared = progress.results.get(common.name) if common else None
    if slowdown and result and shared and not overhead.unequal_work(result, shared):
        cells["common_baseline_cycles"] = shared.cycles
        cells["common_slowdown"] = round(_nanoseconds(result) / _nanoseconds(shared), 5)
    return cells


def _costs_in_memory(result: Result) -> Row:
    joules = result.dram_energy_uj
    return {
        "dram_gb_per_second": round(result.dram_gb_per_second, 3),
        "dram_energy_uj": joules and round(joules["total"], 4),
        "tag_memory_percent": result.tag_memory_percent,
    }


def _nanoseconds(result: Result) -> float:
    """The simulated time. Cycles would not do, since designs may differ in their clocks."""
    return result.cycles / float(result.machine["core"]["ghz"])


def by_warning(rows: Sequence[Row]) -> dict[str, list[Row]]:
    """Each warning, with the rows that have it."""
    found: dict[str, list[Row]] = {}
    for cells in rows:
        for warning in filter(None, cells.get("warnings", "").split(WARNING_SEPARATOR)):
            found.setdefault(warning, []).append(cells)
    return found


def accuracy(rows: Sequence[Row]) -> list[str]:
    """The record of each machine, in each band that its slowdowns reach."""
    found = {
        trust.record_of(cells["machine_file"], cells["slowdown"])
        for cells in rows
        if cells.get("slowdown") and cells["mte"] != "off"
    }
    return sorted(found, key=lambda text: text.split()[1:])


def write(path: Path, keys: Sequence[str], rows: Sequence[Mapping[str, object]]) -> None:
    first = list(dict.fromkeys([*DESCRIPTIONS, *keys]))
    present = {name for cells in rows for name in cells}
    outcomes = [name for name in OUTCOMES if name in present or name not in _ONLY_IF_USED]
    counters = sorted(present - {*first, *OUTCOMES, *TRAILERS, "machine_file"})
    columns = [*first, *outcomes, *counters, *TRAILERS]
    csv_files.write(path, [columns, *([cells.get(name) for name in columns] for cells in rows)])


def read(folder: Path) -> "pd.DataFrame":
    import pandas as pd

    path = folder / FILE_NAME
    try:
        frame, text = (
            pd.read_csv(
                path, encoding="utf-8-sig", dtype=kind, keep_default_na=False, na_values=[""]
            )
            for kind in (None, str)
        )
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, csv.Error) as error:
        raise UsageError(f"{path} is not a sweep's results: {error}") from None
    if "format" not in frame or "slowdown" not in frame:
        raise UsageError(f"{path} is not a sweep's results: it needs a format and a slowdown")
    for version in set(frame["format"]) - {FORMAT}:
        raise UsageError(f"{path} has format {version}, which this mtesim does not read")
    for name in frame.columns[: list(frame).index("status" if "status" in frame else "slowdown")]:
        if name in DESCRIPTIONS or not _spelled_plainly(frame[name], text[name]):
            frame[name] = text[name]
    if "published_source" in frame:
        frame["published_source"] = text["published_source"]
    for name in frame.select_dtypes("object").columns:
        frame[name] = frame[name].map(lambda c: csv_files.unguard(c) if isinstance(c, str) else c)
    return frame.rename(columns=csv_files.unguard)


def _spelled_plainly(values: "pd.Series[Any]", labels: "pd.Series[Any]") -> bool:
    """Whether a varied key's labels lose nothing as numbers, as 007 and 1.10 would."""
    pairs = set(zip(values.dropna(), labels.dropna(), strict=False))
    return len(pairs) == values.nunique() and all(
        as_text(value) in (label, f"{label}.0") for value, label in pairs
    )


def _describe(point: Point) -> Row:
    machine = Path(as_text(point.settings.get("machine", DEFAULT_MACHINE))).stem
    if not point.task:
        guest = point.settings.get("program") or point.settings.get("workload", DEFAULT_WORKLOAD)
        return {"workload": as_text(guest), "machine": machine}
    run = point.task.run
    params = [f"{key}={value}" for key, value in run.parameters().items()] or run.words[1:]
    guest = run.workload or Path(run.words[0]).name
    return {"workload": guest, "params": " ".join(params), "machine": machine}
