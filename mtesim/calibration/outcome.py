"""A calibration's output: a machine file, and tables of the values and the errors."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import tomlkit

from mtesim.calibration.cores import Cores, Tunable
from mtesim.calibration.fit import Fit
from mtesim.calibration.model import Vector
from mtesim.report import tables
from mtesim.spec import machines
from mtesim.spec.bands import BANDS, band_of
from mtesim.spec.machine_keys import as_text, is_of_chip
from mtesim.spec.machines import Setting
from mtesim.util import atomic
from mtesim.util.errors import UsageError
from mtesim.validation.points import Point

_CHIP = "chip"


def write(
    path: Path, start: str, description: str, settings: Mapping[str, Setting], chip: str = ""
) -> None:
    """Write a machine file that extends the machine `start`, perhaps with another chip file."""
    parent = start if start in machines.names() else f"./{os.path.relpath(start, path.parent)}"
    header = {"extends": parent, **({"chip": chip} if chip else {}), "description": description}
    _write(path, header, settings)


def files_in(folder: Path, cores: Cores) -> list[Path]:
    """Where `write_chip` puts the chip's file, and then each core's."""
    return [folder / f"{name}.toml" for name in (_CHIP, *cores.files)]


def write_chip(folder: Path, cores: Cores, settings: Mapping[str, Setting]) -> None:
    """Write a whole chip file, and for each core a machine file that names it."""
    chip_file, *core_files = files_in(folder, cores)
    first = next(iter(cores.machines.values()))
    shared = {k: s for k, s in {**first.settings, **settings}.items() if is_of_chip(k)}
    _write(chip_file, {}, shared)
    for path, (name, start) in zip(core_files, cores.files.items(), strict=True):
        own = {k: s for k, s in cores.values_for(name, settings).items() if not is_of_chip(k)}
        write(path, start, f"{name}, fitted with its chip", own, f"./{chip_file.name}")


def _write(path: Path, header: Mapping[str, str], settings: Mapping[str, Setting]) -> None:
    document = tomlkit.document()
    document.update(format=machines.FORMAT, **header)
    for key, setting in settings.items():
        section, _, name = key.partition(".")
        entry = tomlkit.inline_table()
        entry.update({"value": setting.value, setting.basis: setting.source})
        document.setdefault(section, tomlkit.table())[name] = entry
    try:
        atomic.write_text(path, tomlkit.dumps(document))
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


def show_values(start: Tunable, found: Fit) -> None:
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


def show_cross_validation(targets: Sequence[Point], errors: Vector) -> None:
    """The slowdowns' errors by band."""
    bands: dict[str, list[float]] = {"all": [], **{band: [] for band in BANDS}}
    for target, error in zip(targets, np.abs(np.expm1(errors)), strict=True):
        for band in ("all", band_of(target.value)) if target.metric == "slowdown" else ():
            bands[band].append(error)
    rows = [(band, str(len(its)), f"{np.mean(its):.1%}") for band, its in bands.items() if its]
    tables.show(("cross-validated slowdowns", "points", "mean error"), rows)


def show_check(targets: Sequence[Point], quick: Vector, gem5: Vector) -> None:
    rows = []
    for target, *errors in zip(targets, quick, gem5, strict=True):
        _, workload, params = target.experiment
        figures = (f"{target.value * np.exp(error):.2f}x" for error in (0, *errors))
        rows.append((f"{workload} {params} mte={target.mte}", *figures))
    tables.show(("checked in gem5", "measured", "quick", "gem5"), rows)
