"""Delimited text as people and spreadsheets save it: finding the table, and reading its numbers."""

import csv
import io
import json
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from mtesim.errors import UsageError
from mtesim.validation.saving import unguard

_DELIMITERS = ",;\t|"
_MAX_TITLE_LINES = 100
_COMMENTS = ("#", "```")
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\u200b\ufeff]")  # colours, controls

_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([,. '])[0-9]{3}(\1[0-9]{3})*(?!\1)[.,][0-9]+")
_THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")


def rows(path: Path, required: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield each row's line number and its cells by column name.

    Titles above the header, blank rows and `#` comments are skipped. A later header starts a new
    table, so the outputs of several runs can be appended to one file.
    """
    lines = _read_lines(path)
    start, delimiter = _find_header(path, lines, required)
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    header: list[str] = []
    line = start
    try:
        for raw in reader:
            line = start + reader.line_num
            cells = [cell.strip() for cell in raw]
            if not any(cells) or cells[0].startswith(_COMMENTS):
                continue
            if not header or _is_header(cells, required):
                header = _column_names(cells, f"{path}:{line}")
            elif any(cells[len(header) :]):
                raise UsageError(
                    f"{path}:{line}: {len(cells)} cells under {len(header)} columns; "
                    f"quote any cell that contains {delimiter!r}"
                )
            else:
                yield (
                    line,
                    {
                        name: unguard(cell)
                        for name, cell in zip(header, cells, strict=False)
                        if name
                    },
                )
    except csv.Error as error:
        raise UsageError(f"{path}:{line + 1}: {error}; check this row's quotes") from error


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that these cells use beyond doubt: `1,5` counts, but `1,500` does not."""
    return {
        mark
        for cell in cells
        for mark in ".,"
        if mark in cell and _NUMBER.fullmatch(cell) and not _THOUSANDS_OR_DECIMAL.fullmatch(cell)
    }


def positive_number(text: str, marks: set[str]) -> float:
    """Read a cell of a file whose other cells use the decimal marks `marks`."""
    grouped = _GROUPED.fullmatch(text)
    digits = text.replace(grouped[1], "") if grouped else text
    value = float(digits.replace(",", ".")) if _NUMBER.fullmatch(digits) else math.nan
    if not 0 < value < math.inf:
        raise UsageError(f"{text!r} is not a positive number, such as 1.25 or 1250")
    if _THOUSANDS_OR_DECIMAL.fullmatch(text) and (marks or {"."}) != set(text) & set(".,"):
        whole = re.sub("[.,]", "", text)
        raise UsageError(
            f"{text!r} could be {value:g} or {whole}; "
            "use a decimal point throughout, and no thousands separator"
        )
    return value


def _read_lines(path: Path) -> list[str]:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error
    text = data.decode(json.detect_encoding(data), errors="replace")
    text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))
    return io.StringIO(text, newline=None).readlines()


def _find_header(path: Path, lines: Sequence[str], required: Sequence[str]) -> tuple[int, str]:
    """The header's index in `lines`, and its delimiter."""
    missing, index, delimiter = list(required), 0, ""
    for i, line in enumerate(lines[:_MAX_TITLE_LINES]):
        for candidate in _DELIMITERS:
            names = {cell.strip().strip('"').strip().lower() for cell in line.split(candidate)}
            absent = [name for name in required if name not in names]
            if len(absent) < len(missing):
                missing, index, delimiter = absent, i, candidate
    if not delimiter:
        raise UsageError(f"{path}:1: expected CSV text with the columns {','.join(required)}")
    if missing:
        raise UsageError(f"{path}:{index + 1}: the header has no {' or '.join(missing)} column")
    return index, delimiter


def _is_header(cells: Sequence[str], required: Sequence[str]) -> bool:
    return {cell.lower() for cell in cells}.issuperset(required)


def _column_names(cells: Sequence[str], where: str) -> list[str]:
    names = [re.sub(r"[\s-]+", "_", cell.lower()) for cell in cells]
    for name in names:
        if name and names.count(name) > 1:
            raise UsageError(f"{where}: the column {name!r} appears twice")
    return names
