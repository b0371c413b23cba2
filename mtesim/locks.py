"""Keeping two mtesim processes from setting up or building the same thing at once."""

import fcntl
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mtesim.errors import UsageError


@contextmanager
def held(path: Path) -> Iterator[None]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = path.open("w")
    except OSError as error:
        raise UsageError(f"cannot write in {path.parent}: {error.strerror}") from None
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            print(
                f"mtesim: waiting for another mtesim to finish with {path.parent}", file=sys.stderr
            )
            fcntl.flock(file, fcntl.LOCK_EX)
        yield
