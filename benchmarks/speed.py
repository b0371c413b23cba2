#!/usr/bin/env python3
"""The speed of both engines on the same runs, and the quick engine's memory.

Run `scripts/mtesim build tests` first, and leave the machine idle. Without gem5, this gives the
quick engine's figures alone.
"""

import resource
import statistics
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from mtesim import engines
from mtesim.engines import Engine
from mtesim.errors import SimulatorError, UsageError, report_errors
from mtesim.paths import BUILD
from mtesim.results import Result
from mtesim.runs import Run

QUICK_REPEATS = 5
"""Before gem5's run and again after it, so that a drift in the host's speed reaches both."""
_MALLOC = (str(BUILD / "tests" / "guests" / "ordinary"), "allocate", "3000")

# Each is a few million instructions, so that neither engine's start counts for much.
RUNS = {
    "store-loop": Run("store-loop", ("adds=2", "ops=600000")),
    "pointer-chase, 32 KiB": Run("pointer-chase", ("size=32KiB", "ops=300000")),
    "pointer-chase, 16 MiB": Run("pointer-chase", ("size=16MiB", "ops=100000"), "pixel8-a715"),
    "random-write, 32 KiB": Run("random-write", ("size=32KiB", "ops=150000"), "pixel8-a715"),
    "random-write, 16 MiB": Run("random-write", ("size=16MiB", "ops=100000")),
    "store-to-load, 32 KiB": Run("store-to-load", ("size=32KiB", "ops=100000"), "ampereone"),
    "store-to-load, 16 MiB": Run("store-to-load", ("size=16MiB", "ops=60000"), "ampereone"),
    "tag-traffic": Run("tag-traffic", ("ops=60000",)),
    "malloc and printf": Run(None, _MALLOC),
}

MEMORY_RUNS = {
    "store-loop, 1 million stores": Run("store-loop", ("ops=1000000",)),
    "store-loop, 100 million stores": Run("store-loop", ("ops=100000000",)),
    "tag-traffic, 20,000 lines": Run("tag-traffic", ("ops=20000",)),
    "tag-traffic, 2 million lines": Run("tag-traffic", ("ops=2000000",)),
    "pointer-chase, 512 MiB": Run("pointer-chase", ("size=512MiB", "ops=1000000")),
}


def _simulate(engine: Engine, run: Run) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        result = engine.simulate(run, Path(folder))
    if result.exit != 0:
        raise SimulatorError(f"{' '.join(result.command)} ended with status {result.exit}")
    return result


def _rate(results: list[Result]) -> float:
    """Timed instructions for each CPU second, with the untimed set-up counted in the seconds."""
    return sum(r.instructions for r in results) / sum(r.host_seconds for r in results)


def speed(quick: Engine, gem5: Engine | None) -> None:
    print(f"{'Timed instructions a CPU second':<34}{'quick':>12}{'gem5 O3':>10}{'ratio':>8}")
    ratios = []
    for name, run in RUNS.items():
        before = [_simulate(quick, run) for _ in range(QUICK_REPEATS)]
        theirs = _rate([_simulate(gem5, run)]) if gem5 else None
        ours = _rate(before + [_simulate(quick, run) for _ in range(QUICK_REPEATS)])
        line = f"  {name:<32}{ours:>12,.0f}"
        if theirs:
            ratios.append(ours / theirs)
            line += f"{theirs:>10,.0f}{ratios[-1]:>7.0f}x"
        print(line, flush=True)
    if ratios:
        print(f"  {'geometric mean':<54}{statistics.geometric_mean(ratios):>7.0f}x")


def _peak_mib(engine: Engine, run: Run) -> float:
    _simulate(engine, run)
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024


def memory(quick: Engine) -> None:
    print("Peak memory of the quick engine")
    for name, run in MEMORY_RUNS.items():
        with ProcessPoolExecutor(1) as alone:  # The peak is that of all a process's children.
            print(
                f"  {name:<32}{alone.submit(_peak_mib, quick, run).result():>8.0f} MiB", flush=True
            )


def main() -> int:
    quick = engines.ready("quick")
    try:
        gem5 = engines.ready("gem5")
    except UsageError as error:
        print(f"Leaving out gem5: {error}")
        gem5 = None
    speed(quick, gem5)
    memory(quick)
    return 0


if __name__ == "__main__":
    sys.exit(report_errors(main))
