"""The measurement CSV, which holds simulated and silicon results alike (docs/measurements.md)."""

import functools
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mtesim.report import csv_files
from mtesim.util.errors import UsageError, unknown
from mtesim.validation import numerals, sheet
from mtesim.validation.experiments import canonical_params as canonical_params
from mtesim.validation.sheet import Sheet

FORMAT = 1

REQUIRED = ("machine", "workload", "params", "mte", "metric", "value")
NUMBERS = ("value", "spread_low", "spread_high", "ghz", "page_kib")
LABELS = ("rep", "ops", "engine", "compiler", "variant", "source", "reason", "huge_pages")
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
    return joined(parse(sheet.read(Path(path), REQUIRED)) for path in paths)


def joined(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """One table, whose extra columns are empty for the files that lack them."""
    parts = list(tables) or [parse(Sheet(Path(), columns={name: [] for name in REQUIRED}))]
    if len(parts) == 1:
        return parts[0]
    names = list(dict.fromkeys(name for part in parts for name in part.columns))
    return pd.concat([p.reindex(columns=names, fill_value="") for p in parts], ignore_index=True)


def parse(cells: Sheet) -> pd.DataFrame:
    """Check one file's cells, and give them as `read` does."""
    cells.convert("format", _check_format)
    table = {
        name: cells.convert(name, functools.partial(_name, name))
        for name in ("machine", "workload")
    }
    table["params"] = _params(cells, table["workload"])
    table |= {name: cells.convert(name, functools.partial(_choice, name)) for name in CHOICES}
    table |= _numbers(cells, table["metric"] == "slowdown")
    table |= {name: cells.convert(name, _folded) for name in ("engine", "compiler", "huge_pages")}
    table["format"] = np.full(len(cells.lines), FORMAT)
    table["file"] = np.array([str(cells.path)], object).repeat(len(cells.lines))
    table["line"] = np.array(cells.lines, int)
    table |= {name: cells.text(name) for name in (*LABELS, *cells.columns) if name not in table}
    return pd.DataFrame(table, copy=False)


def write(path: Path, rows: Iterable[Mapping[str, object]]) -> None:
    """Write rows with the required columns first and this format's version. None is left blank.

    The file is replaced in one step, so a writer that is killed leaves the last one whole.
    """
    table = [{**row, "format": FORMAT} for row in rows]
    columns = list(dict.fromkeys([*REQUIRED, *(name for row in table for name in row), "format"]))
    csv_files.write(path, [columns, *([row.get(name) for name in columns] for row in table)])


def _check_format(text: str) -> None:
    match = re.fullmatch(r"([1-9][0-9]{0,5})([.,]0+)?", text or "1")
    if not match:
        raise UsageError(f"format {text!r} is not a version number, such as {FORMAT}")
    if int(match[1]) > FORMAT:
        raise UsageError(
            f"this is measurement format {match[1]}, and this mtesim reads up to {FORMAT}; "
            "update mtesim"
        )


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def _name(column: str, text: str) -> str:
    if not text:
        raise UsageError(f"{column} is empty")
    return _folded(text)


def _choice(column: str, text: str) -> str:
    choice = _name(column, text or _DEFAULTS.get(column, ""))
    if choice not in CHOICES[column]:
        raise unknown(column, text[:100], CHOICES[column])
    return choice


def _params(cells: Sheet, workloads: NDArray[Any]) -> NDArray[Any]:
    workload_codes, names = pd.factorize(workloads)
    text_codes, texts = pd.factorize(cells.text("params"))
    codes, both = pd.factorize(text_codes * len(names) + workload_codes)
    text_of, name_of = np.divmod(both, len(names))
    return cells.apply(canonical_params, codes, names[name_of].tolist(), texts[text_of].tolist())


def _numbers(cells: Sheet, is_slowdown: NDArray[np.bool_]) -> dict[str, NDArray[Any]]:
    texts = [text for name in NUMBERS for text in cells.columns.get(name, ())]
    small = [*cells.columns.get("ghz", ()), *cells.text("value")[is_slowdown].tolist()]
    marks = numerals.decimal_marks(texts, small)
    # Spreadsheets part cells with semicolons because the comma is their decimal mark.
    if not marks and cells.delimiter == ";" and not any("." in text for text in texts):
        marks = {","}

    def number(column: str, text: str) -> float:
        if not text:
            if column in REQUIRED:
                raise UsageError(f"{column} is empty")
            return math.nan
        try:
            return numerals.positive(text, marks)
        except UsageError as error:
            raise UsageError(f"{column} {error}") from None

    numbers = {n: cells.convert(n, functools.partial(number, n)).astype(float) for n in NUMBERS}
    if (bad := numbers["ghz"] > _MAX_GHZ).any():
        raise cells.error(
            bad, f"ghz {cells.text('ghz')[bad][0]!r} is not a clock in GHz, such as 2.36"
        )
    value = numbers["value"]
    if (bad := (numbers["spread_low"] > value) | (value > numbers["spread_high"])).any():
        raise cells.error(
            bad, f"value {cells.text('value')[bad][0]} is outside spread_low..spread_high"
        )
    return numbers
