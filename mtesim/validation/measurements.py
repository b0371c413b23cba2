"""The measurement CSV, which holds simulated and silicon results alike (docs/measurements.md)."""

import csv
import functools
import math
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from mtesim import workloads
from mtesim.errors import UsageError, unknown
from mtesim.validation import sheet

FORMAT = 1

REQUIRED = ("machine", "workload", "params", "mte", "metric", "value")
NUMBERS = ("value", "spread_low", "spread_high", "ghz")
LABELS = ("rep", "ops", "engine", "variant", "source", "reason")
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
    """Write rows with the required columns first and this format's version. None is left blank."""
    table = [{**row, "format": FORMAT} for row in rows]
    columns = dict.fromkeys([*REQUIRED, *(name for row in table for name in row), "format"])
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(columns), lineterminator="\n")
        writer.writeheader()
        for row in table:
            writer.writerow({name: cell for name, cell in row.items() if not _is_nan(cell)})


@functools.lru_cache(maxsize=4096)
def canonical_params(workload: str, text: str) -> str:
    """One spelling for each experiment: sorted keys, tidy numbers, and our workloads' defaults."""
    params: dict[str, str] = {}
    tight = re.sub(r"\s*=\s*", "=", re.sub(r"(?<=[0-9])\s+(?=[kmg]i?b\b)", "", text.lower()))
    for word in tight.split():
        key, _, value = word.partition("=")
        if not key or not value or "=" in value:
            raise UsageError(f"params {text!r}: expected key=value pairs with spaces between")
        if key in params:
            raise UsageError(f"params {text!r}: {key} appears twice")
        params[key] = _canonical_value(key, value)
    defaults = _defaults(workload)
    if params.keys() <= defaults.keys():
        params = defaults | params
    return " ".join(f"{key}={params[key]}" for key in sorted(params))


def _canonical_value(key: str, value: str) -> str:
    is_size = key.endswith(("size", "bytes"))
    if is_size and (match := re.fullmatch(r"([0-9]+)([kmg])b?", value)):
        raise UsageError(
            f"{key}={value.upper()} could be decimal or binary; "
            f"write {match[1]}{match[2].upper()}iB or a number of bytes"
        )
    number = workloads.parse_size(value)
    if number is None:
        return value
    return workloads.format_size(number) if is_size else str(number)


@functools.cache
def _defaults(workload: str) -> dict[str, str]:
    if workload not in workloads.names():
        return {}
    parameters = workloads.load(workload).parameters
    return {p.name: _canonical_value(p.name, p.default.lower()) for p in parameters}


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


def _is_nan(cell: object) -> bool:
    return isinstance(cell, float) and math.isnan(cell)
