"""A text file's lines, in Unicode or Windows-1252, once it is known not to be too large."""

import io
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from bs4.dammit import UnicodeDammit

from mtesim.util.errors import UsageError

MAX_BYTES = 2 << 30
MAX_LINES = 10_000_000
MAX_LINE_BYTES = 1 << 20

_ENCODINGS = ("utf-8", "windows-1252", "latin-1")
"""For a file with no byte-order mark. The last takes any bytes, so no two names ever merge."""
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\u200b\ufeff]")


@contextmanager
def opened(path: Path) -> Iterator[tuple[int, Iterator[str]]]:
    """About how many lines there are, and the lines, without colours and invisible characters."""
    try:
        status = path.stat()
        # Checked before opening, which would wait for ever on a pipe that has no writer.
        if stat.S_ISDIR(status.st_mode):
            raise UsageError(f"cannot read {path}: it is a folder, not a file")
        if not stat.S_ISREG(status.st_mode):
            raise UsageError(
                f"cannot read {path}: it is a pipe or a device, which may never end; "
                "save its contents in a file"
            )
        if status.st_size > MAX_BYTES:
            raise UsageError(f"{path} is over the limit of {MAX_BYTES >> 30} GiB")
        with path.open("rb") as file:
            count = _count_lines(path, file)
            yield count, _lines(path, file.read())
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error


def _count_lines(path: Path, file: BinaryIO) -> int:
    file.seek(0)
    count = unended = 0
    while block := file.read(MAX_LINE_BYTES):
        first = min((at for at in map(block.find, b"\n\r") if at >= 0), default=len(block))
        if unended + first > MAX_LINE_BYTES:
            raise UsageError(
                f"{path}:{count + 1}: this line is over the limit of {MAX_LINE_BYTES >> 20} MiB; "
                "is it a CSV file?"
            )
        last = max(map(block.rfind, b"\n\r"))
        unended = len(block) - last - 1 + (unended if last < 0 else 0)
        count += max(map(block.count, b"\n\r"))
        if count > MAX_LINES:
            raise UsageError(f"{path} is over the limit of {MAX_LINES:,} lines")
    file.seek(0)
    return count


def _lines(path: Path, data: bytes) -> Iterator[str]:
    text = UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup or ""
    # Unmarked UTF-16 arrives with a NUL beside each Latin-1 letter, and any other letter garbled.
    if "\0" in text[:2] and text[::2].strip("\0") and text[1::2].strip("\0"):
        raise UsageError(
            f"{path} is binary, or is UTF-16 with no byte-order mark; save it as CSV in UTF-8"
        )
    visible = _INVISIBLE.sub("", _COLOUR.sub("", text))
    # A StringIO would hold four bytes for each character.
    return io.TextIOWrapper(io.BytesIO(visible.encode()), "utf-8")
