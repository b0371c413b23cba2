"""This process's standard input, which several simulators may read, and checkpoints depend on.

gem5's embedded Python imports this module, so it uses the standard library only.
"""

import hashlib
import os
import select
import stat
import subprocess
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from mtesim.engines import replay
from mtesim.util import digests

_STDIN = 0
_CHUNK_BYTES = 1 << 16


@dataclass(frozen=True)
class GuestInput:
    """A file is rewound for each reader.

    Of a pipe or a terminal, `log` has every byte that has been taken so far. gem5 reads the log
    first and then the pipe, and adds to the log as it does so.
    """

    log: Path | None
    offset: int = 0
    """Where the guest begins to read a file."""

    @property
    def is_terminal(self) -> bool:
        return os.isatty(_STDIN)

    def state(self, use: Mapping[str, int]) -> str:
        """What a guest has learnt of its input, given the kernel's `inputUse`. Empty if nothing."""
        if not use["used"]:
            return ""
        if self.log:
            size = use["bytes"]
            return f"{self._kind()} {size} {use['ended']} {_digest_of_first(size, self.log)}"
        is_file = stat.S_ISREG(os.fstat(_STDIN).st_mode)
        contents = digests.of_file(Path(f"/proc/self/fd/{_STDIN}")) if is_file else "empty"
        return f"{self._kind()} {self.offset} {contents}"

    def still_holds(self, state: str) -> bool:
        """Whether a guest would learn the same again. This may take bytes from a pipe."""
        if not state:
            return True
        kind, *fields = state.split()
        if kind != self._kind():
            return False
        use = {"used": 1}
        if self.log:
            size, ended = use["bytes"], use["ended"] = int(fields[0]), int(fields[1])
            if self.is_terminal and (size or ended):
                return False
            # To tell whether a pipe ends, ask it for one byte more.
            taken = _take(size + ended, self.log)
            if taken < size or (ended and taken > size):
                return False
        return self.state(use) == state

    def rewind(self) -> None:
        if not self.log:
            os.lseek(_STDIN, self.offset, os.SEEK_SET)

    @contextmanager
    def lent(self) -> Iterator[int]:
        """A descriptor from which a program that knows nothing of the log reads the whole input.

        A terminal is not lent, since reading ahead would take what is typed to the shell. The
        borrower then gets an empty input.
        """
        if self.is_terminal:
            yield subprocess.DEVNULL
        elif self.log:
            with _pumped(self.log) as descriptor:
                yield descriptor
        else:
            yield _STDIN
            self.rewind()

    def _kind(self) -> str:
        return "terminal" if self.is_terminal else "pipe" if self.log else "file"


@contextmanager
def kept_in(folder: Path, log: Path | None) -> Iterator[GuestInput]:
    """`log` is a log that must outlast the block. Without one, any log is temporary."""
    source = replay.of_stdin(folder)
    if isinstance(source, replay.SameFile):
        yield GuestInput(None, source.offset)
    elif log:
        yield GuestInput(log)
    else:
        source.log.write_bytes(b"")
        try:
            yield GuestInput(source.log)
        finally:
            source.log.unlink(missing_ok=True)


def _take(size: int, log: Path) -> int:
    """Grow the log to `size` bytes, unless the input ends first. Return the log's size."""
    with log.open("ab") as file:
        while (missing := size - file.tell()) > 0:
            if not file.write(os.read(_STDIN, min(missing, _CHUNK_BYTES))):
                break
        return file.tell()


def _digest_of_first(size: int, path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(min(size - file.tell(), _CHUNK_BYTES)):
            digest.update(chunk)
    return digest.hexdigest()


@contextmanager
def _pumped(log: Path) -> Iterator[int]:
    """A pipe that gives the log's bytes, and then more of standard input, which is logged too."""
    (outlet, inlet), (stopped, stop) = os.pipe(), os.pipe()
    failures: list[OSError] = []

    def pump() -> None:
        try:
            with suppress(BrokenPipeError), os.fdopen(inlet, "wb") as pipe, log.open("r+b") as file:
                while chunk := file.read(_CHUNK_BYTES):
                    pipe.write(chunk)
                pipe.flush()
                while stopped not in select.select([_STDIN, stopped], [], [])[0]:
                    if not file.write(chunk := os.read(_STDIN, _CHUNK_BYTES)):
                        break
                    pipe.write(chunk)
                    pipe.flush()
        except OSError as error:
            failures.append(error)

    thread = threading.Thread(target=pump)
    thread.start()
    try:
        yield outlet
    finally:
        os.close(stop)
        os.close(outlet)
        thread.join()
        os.close(stopped)
    if failures:
        raise failures[0]
