"""Writing a CSV that is never seen half-written, and whose text a spreadsheet will not run."""

import csv
import math
import os
import re
from collections.abc import Iterable
from pathlib import Path

from mtesim.util import atomic
from mtesim.util.errors import UsageError

# The start of a formula, of one of our reader's comments, or of text that looks escaped already.
_NEEDS_GUARD = re.compile(r"['\s]*[=+\-@#`\uff1d\uff0b\uff0d\uff20]")
_GUARD = "'"


def write(path: Path, rows: Iterable[Iterable[object]]) -> None:
    """Replace the file with these rows. None and NaN are left blank."""
    try:
        if path.exists() and not path.is_file():
            raise UsageError(f"cannot write {path}: it is not an ordinary file")
        path.parent.mkdir(parents=True, exist_ok=True)
        with (
            atomic.replacing(Path(os.path.realpath(path))) as draft,
            draft.open("w", encoding="utf-8", errors="replace", newline="") as file,
        ):
            csv.writer(file, lineterminator="\n").writerows(map(_cell, row) for row in rows)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from error


def unguard(cell: str) -> str:
    """A cell's text as it was before `write` guarded it."""
    return cell[1:] if cell.startswith(_GUARD) and _NEEDS_GUARD.match(cell) else cell


def _cell(value: object) -> object:
    if value is None or isinstance(value, int | float):
        return None if isinstance(value, float) and math.isnan(value) else value
    text = str(value).replace("\r\n", "\n").replace("\r", "\n")  # csv would not quote a lone CR
    return _GUARD + text if _NEEDS_GUARD.match(text) else text
