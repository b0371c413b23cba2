"""What every part of the benchmark is given, and the programs that several of them run."""

import resource
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from mtesim.engines.interface import Engine
from mtesim.engines.results import Result
from mtesim.spec import settings
from mtesim.spec.runs import Run
from mtesim.sweeps import study
from mtesim.sweeps.points import Task
from mtesim.util.errors import SimulatorError
from mtesim.util.paths import BUILD

GUESTS = BUILD / "tests" / "guests"


@dataclass(frozen=True)
class Bench:
    quick: Engine
    gem5: Engine | None
    out: Path
    """Keeps the runs whose speed is not measured, so that they need not be made again."""


def real_programs() -> dict[str, Task]:
    """The sampled programs of the study real-programs, on the default machine in sync mode."""
    return {
        level.label: Task(settings.run_of(level.settings), settings.stdin_of(level.settings))
        for level in study.load("real-programs").grids[0]["program"]
    }


def unsampled(task: Task) -> Task:
    return replace(task, run=replace(task.run, sample_error=None))


def simulate(engine: Engine, run: Run, stdin: Path | None = None) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        result = engine.simulate(run, Path(folder), stdin)
    if result.exit != 0:
        raise SimulatorError(f"{' '.join(result.command)} ended with status {result.exit}")
    return result


def cpu_seconds(action: Callable[[], object]) -> float:
    """The CPU time that an action takes, in this process and in the processes that it starts."""

    def so_far() -> float:
        usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return sum(usage.ru_utime + usage.ru_stime for usage in usages)

    before = so_far()
    action()
    return so_far() - before
