"""The gem5 processes that time a sampled run's windows, a few at a time.

gem5's embedded Python imports this module, so it uses the standard library only.
"""

import shutil
import subprocess
import sys
from collections import defaultdict, deque
from pathlib import Path

from mtesim.engines import results
from mtesim.engines.gem5 import launch, window_files
from mtesim.engines.gem5.window_estimates import Timing
from mtesim.spec.runs import Run
from mtesim.util import processes
from mtesim.util.errors import SimulatorError

_WORKER_FOLDER = "worker"
_LINES_QUOTED = 5


class WindowPool:
    """Each window's folder is deleted once the window has been timed."""

    def __init__(self, binary: Path, run: Run) -> None:
        self.timings: dict[int, dict[int, Timing]] = defaultdict(dict)
        """By the region's serial number, and then by the window's start."""
        self.waiting: deque[Path] = deque()
        self.done = self.diverged = 0
        self._binary, self._run = binary, run
        self._running: dict[Path, subprocess.Popen[bytes]] = {}

    @property
    def running(self) -> int:
        return len(self._running)

    def collect(self) -> None:
        """Take the results of the workers that have ended."""
        for folder, process in list(self._running.items()):
            if process.poll() is None:
                continue
            del self._running[folder]
            saved = window_files.read_window(folder)
            timing = window_files.read_timing(folder / _WORKER_FOLDER)
            if timing is None:
                log = (folder / results.LOG_NAME).read_text(errors="replace").splitlines()
                problem = (
                    f"gem5 stopped with status {process.returncode} in the window at "
                    f"instruction {saved.window.start:,} of its region"
                )
                raise SimulatorError("\n  ".join([problem, *log[:_LINES_QUOTED]]))
            self.done += 1
            self.diverged += timing.diverged
            if timing.instructions or (saved.window.length is None and not timing.diverged):
                self.timings[saved.region][saved.window.start] = timing
            shutil.rmtree(folder)

    def fill(self, workers: int) -> None:
        """Start windows until there are so many workers."""
        while self.waiting and self.running < workers:
            folder = self.waiting.popleft()
            option = f"{launch.TIME_WINDOW_OPTION}={folder}"
            command = launch.command(self._binary, self._run, folder / _WORKER_FOLDER, option)
            with (folder / results.LOG_NAME).open("wb") as log:
                output = sys.stderr if self._run.debug_flags else log
                # In its own process group, a worker does not hear the terminal's Ctrl-C.
                self._running[folder] = processes.start(
                    command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, process_group=0
                )

    def abandon(self) -> None:
        """Kill the workers, and forget the windows that have not been timed."""
        self.waiting.clear()
        while self._running:
            process = self._running.popitem()[1]
            process.kill()
            process.wait()
