"""What a calibration leaves: a machine file, and an account of it."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import tomlkit
from rich.console import Console
from rich.table import Table

from mtesim import machines
from mtesim.calibration.fit import Fit
from mtesim.calibration.model import Vector
from mtesim.errors import UsageError
from mtesim.machine_keys import as_text
from mtesim.machines import Setting
from mtesim.validation.points import Point


def write(path: Path, start: str, description: str, settings: Mapping[str, Setting]) -> None:
    """A file that extends the machine `start`. It replaces any older one in one step."""
    parent = start if start in machines.names() else f"./{os.path.relpath(start, path.parent)}"
    document = tomlkit.document()
    document.update(format=machines.FORMAT, extends=parent, description=description)
    for key, setting in settings.items():
        section, _, name = key.partition(".")
        entry = tomlkit.inline_table()
        entry.update({"value": setting.value, setting.basis: setting.source})
        document.setdefault(section, tomlkit.table())[name] = entry
    try:
        draft = path.with_name(f".{path.name}.partial")
        draft.write_text(tomlkit.dumps(document), encoding="utf-8", errors="replace")
        draft.replace(path)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


def show_values(start: machines.Machine, found: Fit) -> None:
    table = _table("key", "before", "after", "the data cannot determine it:")
    for key, value in found.values.items():
        table.add_row(key, as_text(start[key]), as_text(value), found.undetermined.get(key, ""))
    _print(table)


def show_errors(targets: Sequence[Point], before: Vector, after: Vector) -> None:
    table = _table("mean error", "points", "before", "after")
    for role in ("fit", "holdout"):
        for kind in ("slowdowns", "times"):
            rows = [
                t.role == role and (t.metric == "slowdown") == (kind == "slowdowns")
                for t in targets
            ]
            if any(rows):
                means = [100 * np.abs(np.expm1(errors[rows])).mean() for errors in (before, after)]
                table.add_row(f"{role} {kind}", str(sum(rows)), *(f"{m:.1f}%" for m in means))
    _print(table)


def show_check(targets: Sequence[Point], quick: Vector, gem5: Vector) -> None:
    table = _table("checked in gem5", "measured", "quick", "gem5")
    for target, *errors in zip(targets, quick, gem5, strict=True):
        _, workload, params = target.experiment
        figures = (f"{target.value * np.exp(error):.2f}x" for error in (0, *errors))
        table.add_row(f"{workload} {params} mte={target.mte}", *figures)
    _print(table)


def _table(*columns: str) -> Table:
    return Table(*columns, box=None, pad_edge=False)


def _print(table: Table) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 160
    console.print(table, "")
