"""Printing a foreground run's progress, and forwarding interrupts to the run."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from mtesim.engines import estimates
from mtesim.engines.quick.launch import Simulation
from mtesim.spec.runs import Run
from mtesim.util import processes
from mtesim.util.errors import say

_FIRST_SECONDS, _MOST_SECONDS = 10, 120


def _report(run: Run, simulation: Simulation, finished: threading.Event) -> None:
    """Print whole lines at growing intervals, since the guest writes to the same terminal."""
    started, seconds, last = time.monotonic(), _FIRST_SECONDS, 0
    while not finished.wait(seconds):
        count, elapsed = simulation.job.instructions, time.monotonic() - started
        if count != last:
            say(f"mtesim: {count / 1e6:,.0f} million instructions in {elapsed:.0f} s")
        if count and not last and not run.sample_error:
            say(f"mtesim: {estimates.HINT}")
        seconds, last = min(2 * seconds, _MOST_SECONDS), count


@contextmanager
def attending(run: Run) -> Iterator[Callable[[Simulation], None]]:
    """Gives what `launch.simulate` takes as `watch`."""
    finished = threading.Event()
    with ExitStack() as stack:
        stack.callback(finished.set)

        def watch(simulation: Simulation) -> None:
            stack.enter_context(processes.on_interrupt(simulation.interrupt))
            threading.Thread(target=_report, args=(run, simulation, finished), daemon=True).start()

        yield watch
