"""A calibration's output: a machine file, and tables of the values and the errors."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import tomlkit

from mtesim.calibration.fit import Fit
from mtesim.calibration.model import Vector
from mtesim.report import tables
from mtesim.spec import machines
from mtesim.spec.machine_keys import as_text
from mtesim.spec.machines import Setting
from mtesim.util import atomic
from mtesim.util.errors import UsageError
from mtesim.validation.points import Point


def write(path: Path, start: str, description: str, settings: Mapping[str, Setting]) -> None:
    """Write a machine file that extends the machine `start`."""
    parent = start if start in machines.names() else f"./{os.path.relpath(start, path.parent)}"
    document = tomlkit.document()
    document.update(format=machines.FORMAT, extends=parent, description=description)
    for key, setting in settings.items():
        section, _, name = key.partition(".")
        entry = tomlkit.inline_table()
        entry.update({"value": setting.value, setting.basis: setting.source})
        document.setdefault(section, tomlkit.table())[name] = entry
    try:
        atomic.write_text(path, tomlkit.dumps(document))
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


def show_values(start: machines.Machine, found: Fit) -> None:
    rows = [
        (key, as_text(start[key]), as_text(value), found.undetermined.get(key, ""))
        for key, value in found.values.items()
    ]
    tables.show(("key", "before", "after", "the data cannot determine it:"), rows)


def show_errors(targets: Sequence[Point], before: Vector, after: Vector) -> None:
    rows = []
    for role in ("fit", "holdout"):
        for kind in ("slowdowns", "times"):
            chosen = [
                t.role == role and (t.metric == "slowdown") == (kind == "slowdowns")
                for t in targets
            ]
            if any(chosen):
                means = [np.abs(np.expm1(errors[chosen])).mean() for errors in (before, after)]
                rows.append((f"{role} {kind}", str(sum(chosen)), *(f"{m:.1%}" for m in means)))
    tables.show(("mean error", "points", "before", "after"), rows)


def show_check(targets: Sequence[Point], quick: Vector, gem5: Vector) -> None:
    rows = []
    for target, *errors in zip(targets, quick, gem5, strict=True):
        _, workload, params = target.experiment
        figures = (f"{target.value * np.exp(error):.2f}x" for error in (0, *errors))
        rows.append((f"{workload} {params} mte={target.mte}", *figures))
    tables.show(("checked in gem5", "measured", "quick", "gem5"), rows)
