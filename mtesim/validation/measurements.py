"""The measurement CSV, which holds simulated and silicon results alike (docs/measurements.md)."""

import math
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from mtesim.errors import UsageError, unknown
from mtesim.validation import saving, sheet
from mtesim.validation.experiments import canonical_params as canonical_params

FORMAT = 1

REQUIRED = ("machine", "workload", "params", "mte", "metric", "value")
NUMBERS = ("value", "spread_low", "spread_high", "ghz")
LABELS = ("rep", "ops", "engine", "compiler", "variant", "source", "reason")
CHOICES = {
    "mte": ("off", "sync", "async", "asymm"),
    "metric": ("cycles_per_op", "ns_per_op", "slowdown"),
    "role": ("fit", "holdout", "suspect"),
    "suite": ("headline", "full"),
}
_DEFAULTS = {"role": "holdout", "suite": "full"}
_MAX_GHZ = 100


def read(paths: Iterable[Path]) -> pd.DataFrame:
    """Read measurement files into one table.

    Every column named above is present: an absent label is "" and an absent number is NaN. `file`
    and `line` say where each row came from. Other columns are kept as text.
    """
    return pd.DataFrame([row for path in paths for row in _read_file(Path(path))])


def write(path: Path, rows: Iterable[Mapping[str, object]]) -> None:
    """Write rows with the required columns first and this format's version. None is left blank.

    The file is replaced in one step, so a writer that is killed leaves the last one whole.
    """
    table = [{**row, "format": FORMAT} for row in rows]
    columns = list(dict.fromkeys([*REQUIRED, *(name for row in table for name in row), "format"]))
    saving.write(path, [columns, *([row.get(name) for name in columns] for row in table)])


def _read_file(path: Path) -> list[dict[str, object]]:
    table = list(sheet.rows(path, REQUIRED))
    if not table:
        raise UsageError(f"{path}: there is a header but no measurements")
    marks = sheet.decimal_marks({cells.get(name, "") for _, cells in table for name in NUMBERS})
    rows = []
    for line, cells in table:
        try:
            rows.append({**_parse_row(cells, marks), "file": str(path), "line": line})
        except UsageError as error:
            raise UsageError(f"{path}:{line}: {error}") from None
    return rows


def _parse_row(cells: Mapping[str, str], marks: set[str]) -> dict[str, object]:
    for name in REQUIRED:
        if name != "params" and not cells.get(name):
            raise UsageError(f"{name} is empty")
    _check_format(cells.get("format") or "1")
    workload = cells["workload"].lower()
    return {
        **cells,
        "machine": cells["machine"].lower(),
        "workload": workload,
        "params": canonical_params(workload, cells.get("params", "")),
        **{name: _choice(name, cells.get(name) or _DEFAULTS[name]) for name in CHOICES},
        **_numbers(cells, marks),
        **{name: cells.get(name, "") for name in LABELS},
        "engine": cells.get("engine", "").lower(),
        "compiler": cells.get("compiler", "").lower(),
        "format": FORMAT,
    }


def _check_format(text: str) -> None:
    match = re.fullmatch(r"([1-9][0-9]{0,5})([.,]0+)?", text)
    if not match:
        raise UsageError(f"format {text!r} is not a version number, such as {FORMAT}")
    if int(match[1]) > FORMAT:
        raise UsageError(
            f"this is measurement format {match[1]}, and this mtesim reads up to {FORMAT}; "
            "update mtesim"
        )


def _choice(name: str, text: str) -> str:
    if text.lower() not in CHOICES[name]:
        raise unknown(name, text, CHOICES[name])
    return text.lower()


def _numbers(cells: Mapping[str, str], marks: set[str]) -> dict[str, float]:
    numbers = {}
    for name in NUMBERS:
        try:
            text = cells.get(name)
            numbers[name] = sheet.positive_number(text, marks) if text else math.nan
        except UsageError as error:
            raise UsageError(f"{name} {error}") from None
    if numbers["ghz"] > _MAX_GHZ:
        raise UsageError(f"ghz {cells['ghz']!r} is not a clock in GHz, such as 2.36")
    if numbers["spread_low"] > numbers["value"] or numbers["value"] > numbers["spread_high"]:
        raise UsageError(f"value {cells['value']} is outside spread_low..spread_high")
    return numbers
