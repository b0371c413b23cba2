"""A text file's lines, in any Unicode encoding, once it is known not to be too large."""

import io
import itertools
import json
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

from mtesim.errors import UsageError

MAX_BYTES = 2 << 30
MAX_LINES = 10_000_000
MAX_LINE_BYTES = 1 << 20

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
            encoding = json.detect_encoding(file.read(4))
            count = _count_lines(path, file)
            with io.TextIOWrapper(file, encoding, errors="replace") as text:
                yield count, itertools.chain.from_iterable(_blocks(text))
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


def _blocks(file: TextIO) -> Iterator[list[str]]:
    while lines := file.readlines(1 << 16):
        if _INVISIBLE.search("".join(lines)):
            lines = [_INVISIBLE.sub("", _COLOUR.sub("", line)) for line in lines]
        yield lines
