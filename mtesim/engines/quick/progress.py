"""Attending to a run in the foreground: saying how far it has got, and passing on interrupts."""

import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from mtesim.engines.quick.launch import Simulation

_FIRST_SECONDS, _MOST_SECONDS = 10, 120
_INTERRUPTS = (signal.SIGINT, signal.SIGTERM)


def _report(simulation: Simulation, finished: threading.Event) -> None:
    """Whole lines, ever more rarely, because the guest writes to the same terminal."""
    started, seconds, last = time.monotonic(), _FIRST_SECONDS, 0
    while not finished.wait(seconds):
        count, elapsed = simulation.job.instructions, time.monotonic() - started
        if count != last:
            print(
                f"mtesim: {count / 1e6:,.0f} million instructions in {elapsed:.0f} s",
                file=sys.stderr,
            )
        seconds, last = min(2 * seconds, _MOST_SECONDS), count


@contextmanager
def attending() -> Iterator[Callable[[Simulation], None]]:
    """Gives what `launch.simulate` takes as `watch`."""
    finished = threading.Event()
    before = [signal.getsignal(number) for number in _INTERRUPTS]

    def watch(simulation: Simulation) -> None:
        for number in _INTERRUPTS:
            signal.signal(number, lambda *_: simulation.interrupt())
        threading.Thread(target=_report, args=(simulation, finished), daemon=True).start()

    try:
        yield watch
    finally:
        finished.set()
        for number, handler in zip(_INTERRUPTS, before, strict=True):
            signal.signal(number, handler)
