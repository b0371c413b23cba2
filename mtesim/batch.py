"""Many runs at once, each in its own folder. One that was finished before is not made again."""

import functools
import re
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from mtesim import digests, locks, results
from mtesim.engines import Engine
from mtesim.errors import SimulatorError, UsageError
from mtesim.machines import Machine
from mtesim.results import Result
from mtesim.runs import Run

# Written last, and only for a run that succeeded: it is what makes a result trusted.
_KEY_NAME = "inputs.sha256"


class Batch:
    """Runs of workloads, by name. After iterating, `failures` has a line for each that failed."""

    def __init__(
        self, engine: Engine, runs: Mapping[str, Run], out: Path, jobs: int, *, terse: bool = False
    ) -> None:
        """A terse batch says how many runs it will make, and nothing of each."""
        self.failures: list[str] = []
        self._terse = terse
        self._engine, self._jobs = engine, jobs
        self._runs = _sharing_checkpoints(engine, runs, out / "checkpoints")
        self._folder = out / "runs" / engine.name
        self._digest = functools.cache(digests.of_file)

    def __iter__(self) -> Iterator[tuple[str, Result]]:
        """Give results as they come, and show progress on standard error."""
        results.prepare(self._folder)
        with locks.held(self._folder.parent / "lock"):
            todo = []
            machines: dict[str, Machine] = {}  # Reading their files would be most of the time.
            for name, run in self._runs.items():
                which = repr((run.machine_file, run.overrides, run.mte))
                if which not in machines:
                    machines[which] = run.machine()
                if earlier := self._earlier(name, machines[which]):
                    yield name, earlier
                else:
                    todo.append(name)
            kept = len(self._runs) - len(todo)
            if todo or not self._terse:
                _say(
                    f"mtesim: simulating {len(todo)} points "
                    f"({self._engine.name}, {self._jobs} at a time)"
                    + (f"; {kept} more are done already" if kept else "")
                )
            # Shuffled, those that have finished are a fair sample from which to estimate the rest.
            yield from self._simulate_all(sorted(todo, key=lambda name: digests.of_words([name])))

    def raise_failures(self) -> None:
        if self.failures:
            heading = f"{len(self.failures)} of {len(self._runs)} points failed:"
            raise SimulatorError("\n  ".join([heading, *sorted(self.failures)]))

    def folder_of(self, name: str) -> Path:
        """A run's figures differ a little with a checkpoint, so each way has its own folder."""
        unique = digests.of_words([name, "restored" if self._runs[name].checkpoints else ""])
        readable = re.sub(r"[^\w.=-]+", "_", name, flags=re.ASCII)
        return self._folder / f"{readable[:160]}-{unique[:12]}"

    def _simulate_all(self, names: list[str]) -> Iterator[tuple[str, Result]]:
        started, pool, simulators = time.monotonic(), ThreadPoolExecutor(self._jobs), _Simulators()
        try:
            futures = {pool.submit(self._simulate, name, simulators): name for name in names}
            for done, future in enumerate(as_completed(futures), 1):
                name = futures[future]
                try:
                    result = future.result()
                except SimulatorError as error:
                    self.failures.append(f"{name}: {error}")
                    outcome = "failed"
                else:
                    yield name, result
                    outcome = f"{result.cycles_per_op:.2f} cycles an operation"
                estimate = _time_left(time.monotonic() - started, done, len(names), self._jobs)
                if not self._terse:
                    _say(f"[{done}/{len(names)}{estimate}] {name}: {outcome}")
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            simulators.kill()
            pool.shutdown()

    def _key(self, run: Run, machine: Machine) -> str:
        command = run.command(self._engine.name)
        files = map(self._digest, [*self._parts, Path(command[0])])
        # Where the checkpoints are kept changes nothing.
        options = replace(run, checkpoints=None).arguments() if run.checkpoints else run.arguments()
        return digests.of_words([*files, *command, *options, *machine.assignments()])

    @functools.cached_property
    def _parts(self) -> list[Path]:
        return self._engine.parts

    def _earlier(self, name: str, machine: Machine) -> Result | None:
        folder = self.folder_of(name)
        with suppress(OSError, UsageError, ValueError):
            if (folder / _KEY_NAME).read_text() == self._key(self._runs[name], machine):
                return results.read(folder)
        return None

    def _simulate(self, name: str, simulators: "_Simulators") -> Result:
        folder, run = self.folder_of(name), self._runs[name]
        try:
            key = self._key(run, run.machine())
            (folder / _KEY_NAME).unlink(missing_ok=True)
            result = self._engine.simulate(run, folder, watch=simulators.add)
            if result.exit != 0 or result.cycles_per_op is None:
                raise SimulatorError(
                    f"it ended with status {result.exit}; see {folder / results.LOG_NAME}"
                )
            (folder / _KEY_NAME).write_text(key)
        except OSError as error:
            raise UsageError(f"cannot simulate {name} in {folder}: {error}") from None
        return result


class _Simulators:
    """The processes that a batch's threads are waiting for."""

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
        """These, and any that is added later."""
        with self._lock:
            self._killing = True
            for process in self._by_thread.values():
                process.kill()


def _sharing_checkpoints(engine: Engine, runs: Mapping[str, Run], store: Path) -> dict[str, Run]:
    """The runs, using the store wherever two or more would have the same checkpoint."""
    stored = {name: replace(run, checkpoints=str(store)) for name, run in runs.items()}
    entries = {name: engine.checkpoint_of(run) for name, run in stored.items()}
    users = Counter(filter(None, entries.values()))
    return {name: stored[name] if users[entries[name] or ""] > 1 else runs[name] for name in runs}


def _time_left(elapsed: float, done: int, total: int, jobs: int) -> str:
    if done == total:
        return ""
    # The other jobs are, on average, half way through a run.
    made = done + min(jobs - 1, total - done) / 2
    seconds = elapsed / made * (total - made)
    if seconds < 90:
        return f", about {max(1, round(seconds))} s left"
    minutes = seconds / 60
    return (
        f", about {minutes:.0f} min left" if minutes < 120 else f", about {minutes / 60:.1f} h left"
    )


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
