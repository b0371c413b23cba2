"""Where a run's input, output and result go, in the same way for either engine."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO

from mtesim import overhead, results, summary
from mtesim.errors import SimulatorError, UsageError
from mtesim.results import Result
from mtesim.runs import Run

BASELINE_FOLDER, STDIN_NAME = "baseline", "stdin"


@contextmanager
def logged(folder: Path, stdin: Path | None) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """Prepare an unattended run's folder, and give its input and its log, which failures name."""
    results.prepare(folder)
    log_path = folder / results.LOG_NAME
    with log_path.open("wb") as log, (stdin or Path("/dev/null")).open("rb") as source:
        try:
            yield source, log
        except SimulatorError as error:
            raise SimulatorError(f"{error}; see {log_path}") from None


def prepare_attended(run: Run, folder: Path) -> Path | None:
    """Prepare the folder. If a baseline will follow, return the file to copy the input to."""
    results.prepare(folder)
    if not run.overhead:
        return None
    stdin_log = folder.resolve() / STDIN_NAME
    stdin_log.write_bytes(b"")
    return stdin_log


def conclude(
    run: Run, result: Result, folder: Path, simulate: Callable[[Run, Path], Result]
) -> int:
    """Write an attended run's result, add any baseline, print the summary and return the status."""
    result.write(folder)
    if run.overhead:
        baseline = folder / BASELINE_FOLDER
        try:
            found = overhead.measure(run, result, lambda base: simulate(base, baseline))
        except UsageError as error:
            print(f"mtesim: there is no slowdown to give: {error}", file=sys.stderr)
        else:
            result = replace(result, overhead=found)
            result.write(folder)
    print(summary.render(result, folder), file=sys.stderr)
    return result.exit
