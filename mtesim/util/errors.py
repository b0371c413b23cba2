"""The errors that end a command with a message and no traceback, and help in wording them."""

import difflib
import sys
from collections.abc import Callable, Iterable

USAGE_STATUS = 2
SIMULATOR_STATUS = 70
INTERRUPTED_STATUS = 130


class UsageError(Exception):
    """Bad input or a missing prerequisite. The message names the cause; the exit status is 2."""


class SimulatorError(Exception):
    """A simulation failed for a reason that is not the guest's."""


class ResultWarning(UserWarning):
    """What the Python API issues for each of a result's `warnings`."""


def describe(error: OSError) -> str:
    """A one-line message for an OSError, such as a full disk, with the file's name."""
    return ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)


def say(line: str) -> None:
    """Print to standard error. Standard output is for results, and for the guest."""
    print(line, file=sys.stderr, flush=True)


def report_errors(command: Callable[[], int]) -> int:
    """Run a command, turning its errors into one message and an exit status."""
    try:
        status = command()
        sys.stdout.flush()
        return status
    except OSError as error:
        say(f"mtesim: {describe(error)}")
        return USAGE_STATUS
    except (UsageError, SimulatorError) as error:
        say(f"mtesim: {error}")
        return USAGE_STATUS if isinstance(error, UsageError) else SIMULATOR_STATUS
    except KeyboardInterrupt:
        return INTERRUPTED_STATUS


def unknown(what: str, name: str, valid: Iterable[str]) -> UsageError:
    """Refuse `name`, offering the nearest valid one."""
    names = list(valid)
    if not names:
        return UsageError(f"unknown {what} {name!r}: there are none")
    typed = name.lower()
    nearest = max(
        names, key=lambda n: (typed in n, difflib.SequenceMatcher(None, typed, n).ratio())
    )
    choices = f" (valid: {', '.join(names)})" if 1 < len(names) <= 10 else ""
    return UsageError(f"unknown {what} {name!r}; did you mean {nearest!r}?{choices}")
