"""Delimited text as people and spreadsheets save it: finding the table, and reading its columns."""

import csv
import itertools
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mtesim.report import csv_files
from mtesim.util.errors import UsageError
from mtesim.validation import textfile

MAX_CELLS = 250_000_000

_DELIMITERS = ",;\t|"
_MAX_TITLE_LINES = 100
_COMMENTS = ("#", "```")
_BATCH = 1000


@dataclass
class Sheet:
    """A table's text by column name, and the line of each row."""

    path: Path
    delimiter: str = ","
    lines: list[int] = field(default_factory=list)
    columns: dict[str, list[str]] = field(default_factory=dict)

    def text(self, name: str) -> NDArray[Any]:
        """A column's cells, which are empty if there is no such column."""
        if name not in self.columns:
            return np.array([""], object).repeat(len(self.lines))
        return np.array(self.columns[name], object)

    def convert(self, name: str, parse: Callable[[str], object]) -> NDArray[Any]:
        """Parse each distinct cell of a column once. A refusal gains the file and line."""
        if name not in self.columns:
            return self.apply(parse, np.zeros(len(self.lines), np.intp), [""])
        codes, texts = pd.factorize(self.text(name))
        return self.apply(parse, codes, texts.tolist())

    def apply(
        self, parse: Callable[..., object], codes: NDArray[np.intp], *arguments: Sequence[str]
    ) -> NDArray[Any]:
        """Parse distinct arguments, and give each row the result that its code selects."""
        values = []
        try:
            for value in map(parse, *arguments):
                values.append(value)
        except UsageError as error:
            raise self.error(codes == len(values), str(error)) from None
        return np.array(values, object)[codes]

    def error(self, bad: NDArray[np.bool_], message: str) -> UsageError:
        """An error that names the line of the first `bad` row."""
        return UsageError(f"{self.path}:{self.lines[bad.argmax()]}: {message}")

    def add(self, header: Sequence[str], rows: list[list[str]]) -> None:
        """Append rows whose line numbers are already the last entries of `lines`."""
        start = len(self.lines) - len(rows)
        for name, cells in zip(header, itertools.zip_longest(*rows, fillvalue=""), strict=False):
            if name:
                texts = map(str.strip, cells)
                column = self.columns.setdefault(name, [])
                column += [""] * (start - len(column))
                column += map(
                    sys.intern, map(csv_files.unguard, texts) if "'" in "".join(cells) else texts
                )
        rows.clear()


def read(path: Path, required: Sequence[str]) -> Sheet:
    """Read the table whose header has the `required` columns.

    Titles above the header, blank rows and `#` comments are skipped. A later header starts a new
    table, so the outputs of several runs can be appended to one file.
    """
    with textfile.opened(path) as (count, lines):
        top = list(itertools.islice(lines, _MAX_TITLE_LINES))
        start, delimiter = _find_header(path, top, required)
        sheet = Sheet(path, delimiter)
        _fill(sheet, itertools.chain(top[start:], lines), start, count, required)
    if not sheet.lines:
        raise UsageError(f"{path}:{start + 1}: there is a header but no measurements")
    for column in sheet.columns.values():
        column += [""] * (len(sheet.lines) - len(column))
    return sheet


def has_column(path: Path, name: str) -> bool:
    """Whether some header near the top of the file has this column."""
    with textfile.opened(path) as (_, lines):
        top = itertools.islice(lines, _MAX_TITLE_LINES)
        return any(name in _names(line, delimiter) for line in top for delimiter in _DELIMITERS)


def _fill(
    sheet: Sheet, lines: Iterator[str], start: int, count: int, required: Sequence[str]
) -> None:
    reader = csv.reader(lines, delimiter=sheet.delimiter, skipinitialspace=True, strict=True)
    header: list[str] = []
    header_cells: list[str] = []
    names: set[str] = set()
    rows: list[list[str]] = []
    telltale = required[-1]
    following = start + 1
    try:
        for cells in reader:
            line, following = following, start + reader.line_num + 1
            text = "".join(cells).lower()
            if telltale in text and (cells == header_cells or _is_header(cells, required)):
                if cells != header_cells:
                    sheet.add(header, rows)
                    header, header_cells = _column_names(cells, f"{sheet.path}:{line}"), cells
                    names.update(filter(None, header))
                    if len(names) * count > MAX_CELLS:
                        raise UsageError(f"{sheet.path} is over the limit of {MAX_CELLS:,} cells")
            elif text.strip(" \t\xa0-:") and not cells[0].lstrip().startswith(_COMMENTS):
                if len(cells) > len(header) and "".join(cells[len(header) :]).strip():
                    raise UsageError(
                        f"{sheet.path}:{line}: {len(cells)} cells under {len(header)} columns; "
                        f"quote any cell that contains {sheet.delimiter!r}"
                    )
                rows.append(cells)
                sheet.lines.append(line)
                if len(rows) == _BATCH:
                    sheet.add(header, rows)
    except csv.Error as error:
        raise UsageError(f"{sheet.path}:{following}: {error}; check this row's quotes") from error
    sheet.add(header, rows)


def _find_header(path: Path, lines: Sequence[str], required: Sequence[str]) -> tuple[int, str]:
    """The header's index in `lines`, and its delimiter."""
    missing, index, delimiter = list(required), 0, ""
    for i, line in enumerate(lines):
        if sum(name not in line.lower() for name in required) >= len(missing):
            continue
        for candidate in _DELIMITERS:
            names = _names(line, candidate)
            absent = [name for name in required if name not in names]
            if len(absent) < len(missing):
                missing, index, delimiter = absent, i, candidate
    if not delimiter:
        raise UsageError(f"{path}:1: expected CSV text with the columns {','.join(required)}")
    if missing:
        raise UsageError(f"{path}:{index + 1}: the header has no {' or '.join(missing)} column")
    return index, delimiter


def _names(line: str, delimiter: str) -> set[str]:
    return {cell.strip().strip('"').strip() for cell in set(line.lower().split(delimiter))}


def _is_header(cells: Sequence[str], required: Sequence[str]) -> bool:
    return {cell.strip().lower() for cell in cells}.issuperset(required)


def _column_names(cells: Sequence[str], where: str) -> list[str]:
    names = [re.sub(r"[\s-]+", "_", csv_files.unguard(cell.strip()).lower()) for cell in cells]
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise UsageError(f"{where}: the column {name!r} appears twice")
    return names
