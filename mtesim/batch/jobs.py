"""One run of a batch, and a pool of workers on this machine."""

import os
import subprocess
import threading
import time
from collections.abc import Generator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from mtesim.engines import results, summary
from mtesim.engines.interface import Engine
from mtesim.engines.results import Result
from mtesim.spec.runs import Run
from mtesim.util import locks
from mtesim.util.errors import SimulatorError, UsageError
from mtesim.util.processes import Watch

KEY_NAME = "inputs.sha256"
"""Holds the cache key. A run writes this file last, and only on success."""

Outcome = Result | str
"""A result, or why there is none."""


@dataclass(frozen=True)
class Job:
    engine: Engine
    run: Run
    folder: Path
    key: str
    stdin: Path | None = None
    time_limit: float | None = None
    """In seconds."""

    def attempt(self, watch: Watch | None = None) -> Outcome:
        try:
            # A cluster's worker may still be running this job for a batch that was killed.
            with locks.held(self.folder / "lock"):
                (self.folder / KEY_NAME).unlink(missing_ok=True)
                result = self._simulate(watch)
                self._require_success(result)
                (self.folder / KEY_NAME).write_text(self.key)
        except SimulatorError as error:
            return str(error)
        except OSError as error:
            raise UsageError(f"cannot simulate in {self.folder}: {error}") from None
        return result

    def _simulate(self, watch: Watch | None) -> Result:
        timers, late, began = [], threading.Event(), time.monotonic()

        def started(process: subprocess.Popen[bytes]) -> None:
            def expire() -> None:
                late.set()
                process.kill()

            if self.time_limit:  # A run may be several processes, one after another.
                timers.append(threading.Timer(self.time_limit + began - time.monotonic(), expire))
                timers[-1].start()
            if watch:
                watch(process)

        try:
            return self.engine.simulate(self.run, self.folder, self.stdin, started)
        except SimulatorError:
            if late.is_set():
                raise SimulatorError(f"it passed the time limit of {self.time_limit:g} s") from None
            raise
        finally:
            for timer in timers:
                timer.cancel()

    def _require_success(self, result: Result) -> None:
        if result.ending.cause == "signal":
            problem = f"it was {summary.describe_death(result.ending)}"
        elif result.exit != 0:
            problem = f"it ended with status {result.exit}"
        elif not result.cycles:
            problem = "it ended before anything was measured"
        else:
            return
        raise SimulatorError(f"{problem}; see {self.folder / results.LOG_NAME}")


def cores() -> int:
    return len(os.sched_getaffinity(0))


class Workers(Protocol):
    @property
    def count(self) -> int:
        """How many jobs run at once."""

    def finish(self, jobs: Mapping[str, Job]) -> Generator[tuple[str, Outcome], None, None]:
        """Start the jobs in order, and yield each outcome as soon as it is known."""


@dataclass(frozen=True)
class LocalWorkers:
    count: int

    def finish(self, jobs: Mapping[str, Job]) -> Generator[tuple[str, Outcome], None, None]:
        pool, simulators = ThreadPoolExecutor(self.count), _Simulators()
        try:
            futures = {pool.submit(job.attempt, simulators.add): name for name, job in jobs.items()}
            for future in as_completed(futures):
                yield futures[future], future.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            simulators.kill()
            pool.shutdown()


class _Simulators:
    """The processes that a pool's threads are waiting for."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._by_thread: dict[int, subprocess.Popen[bytes]] = {}
        self._killing = False

    def add(self, process: subprocess.Popen[bytes]) -> None:
        with self._lock:
            self._by_thread[threading.get_ident()] = process
            if self._killing:
                process.kill()

    def kill(self) -> None:
        """Kill every simulator, including any that is added later."""
        with self._lock:
            self._killing = True
            for process in self._by_thread.values():
                process.kill()
