"""Remembering what a function found in a file, until the file changes."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

_Found = TypeVar("_Found")
_MOST_FILES = 64


def until_changed(read: Callable[[Path], _Found]) -> Callable[[Path], _Found]:
    """A decorator. The decorated function raises OSError for a file that does not exist."""

    @functools.lru_cache(maxsize=_MOST_FILES)
    def read_version(path: Path, *_version: int) -> _Found:
        return read(path)

    @functools.wraps(read)
    def read_current(path: Path) -> _Found:
        status = path.stat()
        return read_version(path, status.st_ino, status.st_size, status.st_ctime_ns)

    return read_current
