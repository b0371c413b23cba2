"""Numbers as they are written in different countries."""

import math
import re
from collections.abc import Collection

from mtesim.util.errors import UsageError

# No ratio of two such numbers overflows, and no measurement comes near them.
_SMALLEST, _LARGEST = 1e-18, 1e18

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?")
_GROUPED = re.compile(r"[1-9]\d{0,2}([,.\s'\u2019])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
_THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def decimal_marks(cells: Collection[str], small: Collection[str] = ()) -> set[str]:
    """The decimal marks that these cells use beyond doubt.

    `1,5` counts. `1,500` counts only among the `small` cells, which cannot be in the thousands.
    """
    return {
        mark
        for mark in ".,"
        if any(mark in cell and _NUMBER.fullmatch(cell) for cell in small)
        or any(mark in cell and _has_decimal_mark(cell, mark) for cell in cells)
    }


def _has_decimal_mark(cell: str, mark: str) -> bool:
    if _THOUSANDS_OR_DECIMAL.fullmatch(cell):
        return False
    if grouped := _GROUPED.fullmatch(cell):
        return grouped[1] != mark
    return bool(_NUMBER.fullmatch(cell))


def positive(text: str, marks: set[str]) -> float:
    """Read a cell of a file whose decimal marks are `marks`, or a point if there are none."""
    if "," not in marks and text.replace(".", "", 1).isdecimal():
        value = float(text)
    else:
        value = _any_style(text, marks)
    if not value > 0:
        raise UsageError(f"{text!r} is not a positive number, such as 1.25 or 1250")
    if not _SMALLEST <= value <= _LARGEST:
        raise UsageError(f"{text!r} is not a positive number from {_SMALLEST:g} to {_LARGEST:g}")
    return value


def _any_style(text: str, marks: set[str]) -> float:
    text = text.replace("\uff0e", ".")  # the full-width point; float() reads such digits itself
    if _NUMBER.fullmatch(text):
        value = float(text.replace(",", "."))
        mark = "," if "," in text else "."
        if (marks or {"."}) != {mark} and _THOUSANDS_OR_DECIMAL.fullmatch(text):
            raise UsageError(
                f"{text!r} could be {value:g} or {text.replace(mark, '')}; "
                "use one decimal mark throughout, and no thousands separator"
            )
        return value
    if grouped := _GROUPED.fullmatch(text):
        return float(text.replace(grouped[1], "").replace(",", "."))
    return math.nan
