#!/usr/bin/env python3
"""The speed of both engines on the same runs, and the quick engine's memory.

Run `scripts/mtesim build tests` first, and leave the machine idle. Without gem5, this gives the
quick engine's figures alone.
"""

import math
import resource
import statistics
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from mtesim.engines import selection
from mtesim.engines.interface import Engine
from mtesim.engines.results import Result
from mtesim.spec.runs import Run
from mtesim.util.errors import SimulatorError, UsageError, report_errors
from mtesim.util.paths import BUILD

QUICK_REPEATS = 5
"""Before gem5's run and again after it, so that a drift in the host's speed reaches both."""
_MALLOC = (str(BUILD / "tests" / "guests" / "ordinary"), "allocate", "3000")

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


def _shortest(run: Run) -> Run:
    """The same run with next to nothing to time. Its length is its last word."""
    return replace(run, words=(*run.words[:-1], "ops=1" if run.workload else "1"))


def _rates(whole: list[Result], shortest: list[Result]) -> tuple[float, float]:
    """Timed instructions for each CPU second: of the whole run, and of its timed part alone."""
    instructions, seconds = whole[0].instructions, statistics.fmean(r.host_seconds for r in whole)
    overhead = statistics.fmean(result.host_seconds for result in shortest)
    return instructions / seconds, (instructions - shortest[0].instructions) / (seconds - overhead)


def speed(quick: Engine, gem5: Engine | None) -> None:
    columns = f"{'quick':>10}{'gem5':>6}{'ratio':>7}"
    print(
        f"{'':<26}{'Whole run':>23}{'Timed part':>23}\n{'Thousands a CPU second':<26}{columns * 2}"
    )
    ratios = []
    for name, run in RUNS.items():
        both = (run, _shortest(run))
        before = [[_simulate(quick, each) for each in both] for _ in range(QUICK_REPEATS)]
        theirs = _rates(*([_simulate(gem5, each)] for each in both)) if gem5 else (math.nan,) * 2
        after = [[_simulate(quick, each) for each in both] for _ in range(QUICK_REPEATS)]
        ours = _rates(*map(list, zip(*before, *after, strict=True)))
        pairs = list(zip(ours, theirs, strict=True))
        ratios.append([a / b for a, b in pairs])
        cells = (f"{a / 1000:>10,.0f}{b / 1000:>6,.0f}{a / b:>6.0f}x" for a, b in pairs)
        print(f"  {name:<24}{''.join(cells)}", flush=True)
    if gem5:
        means = (statistics.geometric_mean(column) for column in zip(*ratios, strict=True))
        print(f"  {'geometric mean':<24}{''.join(f'{mean:>22.0f}x' for mean in means)}")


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
    quick = selection.ready("quick")
    try:
        gem5 = selection.ready("gem5")
    except UsageError as error:
        print(f"Leaving out gem5: {error}")
        gem5 = None
    speed(quick, gem5)
    memory(quick)
    return 0


if __name__ == "__main__":
    sys.exit(report_errors(main))
