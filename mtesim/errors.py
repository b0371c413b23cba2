"""The error that a user can put right, and help in wording it."""

import difflib
from collections.abc import Iterable

USAGE_STATUS = 2


class UsageError(Exception):
    """Bad input or a missing prerequisite. The message names the cause; the exit status is 2."""


def unknown(what: str, name: str, valid: Iterable[str]) -> UsageError:
    """Refuse `name`, offering the nearest valid one."""
    names = list(valid)
    if not names:
        return UsageError(f"unknown {what} {name!r}: there are none")
    nearest = max(names, key=lambda n: difflib.SequenceMatcher(None, name.lower(), n).ratio())
    choices = f" (valid: {', '.join(names)})" if 1 < len(names) <= 10 else ""
    return UsageError(f"unknown {what} {name!r}; did you mean {nearest!r}?{choices}")
