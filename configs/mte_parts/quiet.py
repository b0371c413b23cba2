"""Keeping gem5's routine remarks out of a run's output, without losing its real warnings."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

import _m5.core


@contextlib.contextmanager
def errors_only() -> Iterator[None]:
    """For building a system and switching its cores, which always warn of the same things."""
    _m5.core.setLogLevel(_m5.core.LogLevel.FATAL)
    try:
        yield
    finally:
        _m5.core.setLogLevel(_m5.core.LogLevel.WARN)


@contextlib.contextmanager
def no_stdout() -> Iterator[None]:
    saved = os.dup(1)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    try:
        yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)
