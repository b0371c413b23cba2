"""The HARDWARE arguments of `compare`: files, and folders of them."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from mtesim.util.errors import UsageError, say
from mtesim.validation import dichler, measurements, page_sizes


def read(paths: Sequence[Path], simulated: Path) -> pd.DataFrame:
    """Read measurement CSVs and Dichler's raw files. A folder never supplies `simulated`."""
    files = [file for path in paths for file in _files(path, simulated)]
    raw = dict.fromkeys(filter(dichler.is_raw, files))
    tables = [measurements.read([file]) for file in files if file not in raw]
    if raw:
        left_out = dichler.left_out(raw)
        theirs = dichler.read(raw)
        if not theirs.empty:
            tables.append(theirs)
        if not tables:
            raise UsageError(f"none of these files of Dichler's can be used: {left_out}")
        if left_out:
            say(f"mtesim: left out of Dichler's results: {left_out}")
    table = measurements.joined(tables)
    page_sizes.warn_of_rows(table)
    return table


def _files(path: Path, simulated: Path) -> list[Path]:
    try:
        if not path.is_dir():
            return [path]
        below = [root / name for root in (path, path / "results") for name in dichler.FOLDERS]
        files = [file for file in _csv_files(path) if file.resolve() != simulated.resolve()]
        files += [file for folder in below for file in _csv_files(folder) if dichler.is_raw(file)]
    except OSError as error:
        raise UsageError(f"cannot read {error.filename}: {error.strerror}") from error
    if not files:
        raise UsageError(
            f"{path} holds no hardware CSV, and none of Dichler's folders, "
            "such as results/non_contiguous"
        )
    return files


def _csv_files(folder: Path) -> list[Path]:
    entries = folder.iterdir() if folder.is_dir() else ()
    return sorted(
        entry
        for entry in entries
        if entry.suffix.lower() == ".csv" and not entry.name.startswith(".") and entry.is_file()
    )
