"""Keeping two mtesim processes from setting up or building the same thing at once."""

import fcntl
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from mtesim.util.errors import UsageError, say


@contextmanager
def held(path: Path) -> Iterator[None]:
    with _opened(path) as file:
        if not _take(file):
            say(f"mtesim: waiting for another mtesim to finish with {path.parent}")
            fcntl.flock(file, fcntl.LOCK_EX)
        yield


@contextmanager
def shared(path: Path) -> Iterator[Callable[[], None]]:
    """Hold a lock along with other readers. Calling the value waits to hold it alone instead."""
    with _opened(path) as file:
        fcntl.flock(file, fcntl.LOCK_SH)
        yield lambda: fcntl.flock(file, fcntl.LOCK_EX)


@contextmanager
def tried(path: Path) -> Iterator[bool]:
    """Hold the lock if it is free, and say whether it was."""
    with _opened(path) as file:
        yield _take(file)


def _opened(path: Path) -> IO[str]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return path.open("w")
    except OSError as error:
        raise UsageError(f"cannot write in {path.parent}: {error.strerror}") from None


def _take(file: IO[str]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
