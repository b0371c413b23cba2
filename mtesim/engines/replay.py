"""Giving a later run, such as a baseline, the standard input that the first run had.

gem5's embedded Python imports this module, so it uses the standard library only.
"""

import os
import stat
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from mtesim.util import processes
from mtesim.util.errors import UsageError

LOG_NAME = "stdin"
_STDIN = 0


@dataclass(frozen=True)
class SameFile:
    """Standard input is a file. Every run gets the file itself, to map, seek in or reopen."""

    offset: int
    status: os.stat_result

    @contextmanager
    def opened(self) -> Iterator[int]:
        now = os.fstat(_STDIN)
        if stat.S_ISREG(now.st_mode) and now.st_mtime_ns != self.status.st_mtime_ns:
            raise UsageError("the file on standard input has changed since the first run began")
        left_at = os.lseek(_STDIN, 0, os.SEEK_CUR)
        os.lseek(_STDIN, self.offset, os.SEEK_SET)
        try:
            yield _STDIN
        finally:
            os.lseek(_STDIN, left_at, os.SEEK_SET)


@dataclass(frozen=True)
class Recording:
    """Standard input is a pipe or a terminal. Later runs get a log of what the first run read."""

    log: Path

    @contextmanager
    def opened(self) -> Iterator[int]:
        with (
            self.log.open("rb") as log,
            processes.start(["cat"], stdin=log, stdout=subprocess.PIPE) as cat,
        ):
            assert cat.stdout
            try:
                yield cat.stdout.fileno()
            finally:
                cat.kill()


Input = Path | SameFile | Recording | None
"""A run's standard input. None stands for an empty one."""


def of_stdin(folder: Path) -> SameFile | Recording:
    """Call this before the first run begins. No other run may be using the folder."""
    status = os.fstat(_STDIN)
    if stat.S_ISREG(status.st_mode) or os.path.samestat(status, Path(os.devnull).stat()):
        return SameFile(os.lseek(_STDIN, 0, os.SEEK_CUR), status)
    return Recording(folder.resolve() / LOG_NAME)


@contextmanager
def opened(source: Input) -> Iterator[int]:
    """A descriptor for a run to read."""
    if isinstance(source, SameFile | Recording):
        with source.opened() as descriptor:
            yield descriptor
    else:
        with (source or Path(os.devnull)).open("rb") as file:
            yield file.fileno()
