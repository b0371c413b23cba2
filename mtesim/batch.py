"""Many runs at once, each in its own folder. One that was finished before is not made again."""

import functools
import hashlib
import re
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path

from mtesim import results
from mtesim.engines import Engine
from mtesim.errors import SimulatorError, UsageError
from mtesim.results import Result
from mtesim.runs import Run

_KEY_NAME = "inputs.sha256"


class Batch:
    """Runs of workloads, by name. After iterating, `failures` has a line for each that failed."""

    def __init__(self, engine: Engine, runs: Mapping[str, Run], out: Path, jobs: int) -> None:
        self.failures: list[str] = []
        self._engine, self._runs, self._jobs = engine, runs, jobs
        self._folder = out / "runs" / engine.name
        self._digest = functools.cache(_digest)

    def __iter__(self) -> Iterator[tuple[str, Result]]:
        """Give results as they come, and show progress on standard error."""
        results.prepare(self._folder)
        todo = []
        for name in self._runs:
            if earlier := self._earlier(name):
                yield name, earlier
            else:
                todo.append(name)
        kept = len(self._runs) - len(todo)
        _say(
            f"mtesim: simulating {len(todo)} points ({self._engine.name}, {self._jobs} at a time)"
            + (f"; {kept} more are done already" if kept else "")
        )

        started, pool = time.monotonic(), ThreadPoolExecutor(self._jobs)
        try:
            futures = {pool.submit(self._simulate, name): name for name in todo}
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
                left = (time.monotonic() - started) / done * (len(todo) - done)
                estimate = f", about {left / 60:.0f} min left" if left >= 90 else ""
                _say(f"[{done}/{len(todo)}{estimate}] {name}: {outcome}")
        finally:
            pool.shutdown(cancel_futures=True)

    def raise_failures(self) -> None:
        if self.failures:
            heading = f"{len(self.failures)} of {len(self._runs)} points failed:"
            raise SimulatorError("\n  ".join([heading, *self.failures]))

    def _folder_of(self, name: str) -> Path:
        return self._folder / re.sub(r"[^\w.=-]+", "_", name)

    def _key(self, run: Run) -> str:
        command = run.command(self._engine.name)
        files = map(self._digest, [*self._engine.parts, Path(command[0])])
        return _hash([*files, *command, *run.arguments(), *run.machine().assignments()])

    def _earlier(self, name: str) -> Result | None:
        folder = self._folder_of(name)
        with suppress(OSError, UsageError, ValueError):
            if (folder / _KEY_NAME).read_text() == self._key(self._runs[name]):
                return results.read(folder)
        return None

    def _simulate(self, name: str) -> Result:
        folder, run = self._folder_of(name), self._runs[name]
        key = self._key(run)
        (folder / _KEY_NAME).unlink(missing_ok=True)
        result = self._engine.simulate(run, folder)
        if result.exit != 0 or result.cycles_per_op is None:
            raise SimulatorError(
                f"it ended with status {result.exit}; see {folder / results.LOG_NAME}"
            )
        (folder / _KEY_NAME).write_text(key)
        return result


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _hash(words: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(words).encode(errors="surrogateescape")).hexdigest()
