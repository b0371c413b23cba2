"""Printing a foreground run's progress, and forwarding interrupts to the run."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from mtesim.engines.progress import Progress
from mtesim.engines.quick.launch import Simulation
from mtesim.spec.runs import Run
from mtesim.util import processes

_POLL_SECONDS = 1


def _report(run: Run, simulation: Simulation, finished: threading.Event) -> None:
    progress = Progress(is_sampled=bool(run.sample_error))
    while not finished.wait(_POLL_SECONDS) and simulation.process.returncode is None:
        progress.note(simulation.job.instructions)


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
