"""Starting simulators so that none outlives us, however we end."""

import ctypes
import os
import resource
import signal
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

Watch = Callable[[subprocess.Popen[bytes]], None]
"""A callback that is given a process that has just started. The callback must not wait."""

_PR_SET_PDEATHSIG = 1
_prctl = ctypes.CDLL(None).prctl


def end_with_parent() -> None:
    """Have Linux kill this process when the thread that started it ends."""
    _prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))


def address_space_limit() -> int | None:
    """The limit of `ulimit -v` in bytes, which the simulators inherit. None if unlimited."""
    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    return None if limit == resource.RLIM_INFINITY else limit


@contextmanager
def on_interrupt(action: Callable[[], None]) -> Iterator[None]:
    """Within the block, SIGINT and SIGTERM call `action` and do not end this process."""
    before = {
        number: signal.signal(number, lambda *_: action())
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def start(command: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
    """Popen, but Linux kills the process when the calling thread ends."""
    parent = os.getpid()

    def bind_to_parent() -> None:
        end_with_parent()
        if os.getppid() != parent:
            os._exit(1)

    return subprocess.Popen(command, preexec_fn=bind_to_parent, **options)
