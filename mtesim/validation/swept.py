"""A sweep's results, as rows of the measurement format."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pandas as pd

from mtesim.engines import results
from mtesim.engines.results import Result
from mtesim.spec import machines
from mtesim.spec.machine_keys import as_text
from mtesim.util.errors import UsageError
from mtesim.validation import measurements, sheet

_FILE_NAME = "results.csv"
_COLUMNS = ("machine", "mte", "status", "slowdown", "folder", "baseline_cycles")
_LENGTHS = ("ops", "reps")
_NOT_VARIANTS = ("core.ghz", "dram.scatter_seed", "mte.preferred_mode")


def folder_of(path: Path) -> Path | None:
    """The sweep's folder, if `path` is that or its results.csv."""
    if path.is_dir():
        return path
    return path.parent if path.name == _FILE_NAME and sheet.has_column(path, _COLUMNS[-1]) else None


def read_simulated(path: Path) -> pd.DataFrame:
    """The model's side of a comparison: a measurement CSV, or a sweep."""
    if not (folder := folder_of(path)):
        return measurements.read([path])
    cells = sheet.read(folder / _FILE_NAME, _COLUMNS)
    rows = []
    for index, line in enumerate(cells.lines):
        point = {name: column[index] for name, column in cells.columns.items()}
        if point["status"] == "ok":
            if not point["folder"]:
                raise UsageError(f"{cells.path}:{line}: the folder of the point's run is not given")
            rows += [(line, row) for row in _rows(point, results.read(folder / point["folder"]))]
    if not rows:
        raise UsageError(f"{cells.path} has no finished point with a slowdown or a time")
    columns = {name: [row[name] for _, row in rows] for name in rows[0][1]}
    return measurements.parse(sheet.Sheet(cells.path, ",", [line for line, _ in rows], columns))


def _rows(point: dict[str, str], result: Result) -> Iterator[dict[str, str]]:
    options = dict(option.partition("=")[::2] for option in reversed(result.options))
    shared = {
        "machine": result.machine["name"],
        "workload": result.workload or point.get("program") or Path(result.command[0]).name,
        "params": " ".join(f"{k}={v}" for k, v in result.parameters.items() if k not in _LENGTHS),
        "mte": result.mte,
        "ghz": as_text(result.machine["core"]["ghz"]),
        "engine": result.engine,
        "compiler": options.get("--compiler", ""),
        "variant": " ".join(_changes(result, options)),
    }
    if result.mte != "off":
        yield {**shared, "metric": "slowdown", "value": repr(result.cycles / _count(point))}
    elif result.cycles_per_op:
        yield {**shared, "metric": "cycles_per_op", "value": repr(result.cycles_per_op)}


def _count(point: dict[str, str]) -> int:
    if not point["baseline_cycles"].isdecimal() or not int(point["baseline_cycles"]):
        raise UsageError(f"baseline_cycles {point['baseline_cycles']!r} is not a count of cycles")
    return int(point["baseline_cycles"])


def _changes(result: Result, options: dict[str, str]) -> Iterator[str]:
    """What makes the run a what-if. A sweep may well include the machine's own value of a key."""
    own = {}
    with suppress(UsageError):  # The machine's file may be gone.
        own = {key: s.value for key, s in machines.load(options["--machine"]).settings.items()}
    for key, origin in result.machine["provenance"].items():
        section, _, name = key.partition(".")
        value = result.machine[section][name]
        if origin["basis"] == "set" and key not in _NOT_VARIANTS and value != own.get(key):
            yield f"{key}={as_text(value)}"
    yield from (f"plugin={Path(p['source']).name}" for p in result.machine.get("plugins", ()))
    for option in ("--heap", "--skip-insts", "--max-insts"):
        if options.get(option, "0") != "0":
            yield f"{option[2:]}={options[option]}"
