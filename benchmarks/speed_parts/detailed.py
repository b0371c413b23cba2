"""Both engines timing every instruction of the same short runs."""

import math
import statistics
from dataclasses import replace

from mtesim.engines.results import Result
from mtesim.spec.runs import Run
from speed_parts.bench import GUESTS, Bench, simulate

QUICK_REPEATS = 5
"""Before gem5's run and again after it, so that a drift in the host's speed reaches both."""
_MALLOC = (str(GUESTS / "ordinary"), "allocate", "3000")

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


def _shortest(run: Run) -> Run:
    """The same run with next to nothing to time. Its length is its last word."""
    return replace(run, words=(*run.words[:-1], "ops=1" if run.workload else "1"))


def _rates(whole: list[Result], shortest: list[Result]) -> tuple[float, float]:
    """Timed instructions for each CPU second: of the whole run, and of its timed part alone."""
    instructions, seconds = whole[0].instructions, statistics.fmean(r.host_seconds for r in whole)
    overhead = statistics.fmean(result.host_seconds for result in shortest)
    return instructions / seconds, (instructions - shortest[0].instructions) / (seconds - overhead)


def report(bench: Bench) -> None:
    quick, gem5 = bench.quick, bench.gem5
    columns = f"{'quick':>10}{'gem5':>6}{'ratio':>7}"
    print(
        f"{'':<26}{'Whole run':>23}{'Timed part':>23}\n{'Thousands a CPU second':<26}{columns * 2}"
    )
    ratios = []
    for name, run in RUNS.items():
        both = (run, _shortest(run))
        before = [[simulate(quick, each) for each in both] for _ in range(QUICK_REPEATS)]
        theirs = _rates(*([simulate(gem5, each)] for each in both)) if gem5 else (math.nan,) * 2
        after = [[simulate(quick, each) for each in both] for _ in range(QUICK_REPEATS)]
        ours = _rates(*map(list, zip(*before, *after, strict=True)))
        pairs = list(zip(ours, theirs, strict=True))
        ratios.append([a / b for a, b in pairs])
        cells = (f"{a / 1000:>10,.0f}{b / 1000:>6,.0f}{a / b:>6.0f}x" for a, b in pairs)
        print(f"  {name:<24}{''.join(cells)}", flush=True)
    if gem5:
        means = (statistics.geometric_mean(column) for column in zip(*ratios, strict=True))
        print(f"  {'geometric mean':<24}{''.join(f'{mean:>22.0f}x' for mean in means)}")
