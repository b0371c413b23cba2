"""Counting finished jobs, and estimating the time that the rest will take."""

import time


class JobCounter:
    """Starts its clock when it is made. `at_once` is how many jobs run in parallel."""

    def __init__(self, total: int, at_once: int = 1) -> None:
        self._total, self._at_once = total, at_once
        self._done, self._started = 0, time.monotonic()

    def finish_one(self) -> str:
        """Count a job, and return a prefix for its line, such as "[3/8, about 2 min left]"."""
        self._done += 1
        left = time_left(time.monotonic() - self._started, self._done, self._total, self._at_once)
        return f"[{self._done}/{self._total}{left}]"


def time_left(elapsed: float, done: int, total: int, at_once: int) -> str:
    if done == total:
        return ""
    # The jobs that are still running are, on average, half way through.
    made = done + min(at_once - 1, total - done) / 2
    seconds = elapsed / made * (total - made)
    if seconds < 90:
        return f", about {max(1, round(seconds))} s left"
    minutes = seconds / 60
    return (
        f", about {minutes:.0f} min left" if minutes < 120 else f", about {minutes / 60:.1f} h left"
    )
