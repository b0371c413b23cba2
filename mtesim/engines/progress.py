"""Telling the user how far a long run has got.

gem5's embedded Python imports this module, so it uses the standard library only.
"""

import time

from mtesim.util.errors import say

_FIRST_SECONDS, _MOST_SECONDS = 10, 120
_HINT = "on a long program, --sample estimates the same figures many times sooner"


class Progress:
    """Prints whole lines at growing intervals, since the guest writes to the same terminal."""

    def __init__(self, *, is_sampled: bool) -> None:
        self._started, self._interval = time.monotonic(), _FIRST_SECONDS
        self._due = self._started + self._interval
        self._hints, self._last = not is_sampled, 0

    def note(self, instructions: int) -> None:
        """Call this often, with the instructions executed so far."""
        if (now := time.monotonic()) < self._due or instructions == self._last:
            return
        say(
            f"mtesim: {instructions / 1e6:,.1f} million instructions in {now - self._started:.0f} s"
        )
        if self._hints:
            say(f"mtesim: {_HINT}")
        self._interval = min(2 * self._interval, _MOST_SECONDS)
        self._due, self._hints, self._last = now + self._interval, False, instructions
