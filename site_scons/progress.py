"""One line of progress in place of a line for each command. Compilers' messages still show."""

import atexit
import itertools
import sys
from typing import Any

from SCons.Script import SetOption

_ERASE_LINE = "\x1b[K"


def show(env: Any) -> None:
    """Count the commands that `env` and its later clones run. An idle build prints nothing."""
    steps, spawn = itertools.count(1), env["SPAWN"]

    def counted(*arguments: Any) -> Any:
        step = next(steps)
        if sys.stdout.isatty():
            # The cursor goes back to the margin, so that a compiler's message overwrites the line.
            print(f"{_ERASE_LINE}mtesim: building, step {step}", end="\r", flush=True)
            if step == 1:
                atexit.register(print, _ERASE_LINE, end="", flush=True)
        elif step == 1:
            print("mtesim: building", flush=True)
        return spawn(*arguments)

    SetOption("silent", True)
    env["SPAWN"] = counted
