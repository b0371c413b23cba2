"""Where a run's input, output and result go, in the same way for either engine."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from mtesim.engines import capacity, overhead, replay, results, summary
from mtesim.engines.results import Result
from mtesim.spec.runs import Run
from mtesim.util import locks
from mtesim.util.errors import SimulatorError, say


@dataclass(frozen=True)
class Streams:
    """The guest's input and output, by default this process's, and a log for the input."""

    stdin: IO[bytes] | int | None = None
    output: IO[bytes] | None = None
    stdin_log: Path | None = None


@contextmanager
def logged(folder: Path, stdin: replay.Input) -> Iterator[tuple[int, IO[bytes]]]:
    """Prepare a background run's folder, and give its input and log. Failures name the log."""
    results.prepare(folder)
    log_path = folder / results.LOG_NAME
    with log_path.open("wb") as log, replay.opened(stdin) as source:
        try:
            yield source, log
        except SimulatorError as error:
            raise SimulatorError(f"{error}; see {log_path}") from None


@contextmanager
def claimed(folder: Path) -> Iterator[Path]:
    """Lock the folder, or a subfolder if another run has the lock: waiting could block a pipe."""
    for number in itertools.count(1):
        choice = folder / f"run-{number}" if number > 1 else folder
        with locks.tried(choice / "run.lock") as is_ours:
            if is_ours:
                if choice != folder:
                    say(f"mtesim: another run is using {folder}, so results go to {choice}")
                yield choice
                return


def prepare_attended(run: Run, folder: Path) -> replay.Input:
    """Prepare a foreground run's folder. If more runs will follow, return their input."""
    results.prepare(folder)
    if not run.overhead and run.repeat == 1:
        return None
    source = replay.of_stdin(folder)
    if isinstance(source, replay.Recording):
        source.log.write_bytes(b"")
    return source


def stdin_log(source: replay.Input) -> Path | None:
    """The file to which the first run must copy its piped input, if later runs need a copy."""
    return source.log if isinstance(source, replay.Recording) else None


def store(run: Run, result: Result, folder: Path) -> Result:
    """Write a result, with what its tag store costs in memory."""
    result = replace(result, tag_memory_percent=capacity.of(run.machine()).tag_memory_percent)
    result.write(folder)
    return result


def conclude(run: Run, result: Result, folder: Path, simulate: overhead.Simulate) -> int:
    """Write a foreground run's result, add any baseline, print the summary, return the status."""
    try:
        result = store(run, result, folder)
        if run.overhead or run.repeat > 1:
            result = overhead.complete(run, result, folder, simulate)
            result.write(folder)
    except OSError:  # The user still gets the figures if the file cannot be written.
        say(summary.render(result, None))
        raise
    say(summary.render(result, folder))
    return result.exit
