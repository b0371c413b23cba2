"""The quick engine's peak memory, as runs grow."""

import multiprocessing
import resource
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

from mtesim.engines.interface import Engine
from mtesim.spec.runs import Run
from speed_parts.bench import GUESTS, Bench, simulate


def _sampled(run: Run) -> Run:
    return replace(run, sample_error=2.0)


RUNS = {
    "store-loop, 1 million stores": Run("store-loop", ("ops=1000000",)),
    "store-loop, 10 million stores": Run("store-loop", ("ops=10000000",)),
    "tag-traffic, 200,000 lines": Run("tag-traffic", ("ops=200000",)),
    "tag-traffic, 2 million lines": Run("tag-traffic", ("ops=2000000",)),
    "pointer-chase, 512 MiB": Run("pointer-chase", ("size=512MiB", "ops=1000000")),
    "sampled phases, 1 billion instructions": _sampled(Run(None, (str(GUESTS / "phases"), "4000"))),
    "sampled phases, 10 billion": _sampled(Run(None, (str(GUESTS / "phases"), "40000"))),
    "sampled random-write, 20 million writes": _sampled(
        Run("random-write", ("size=64MiB", "ops=20000000"))
    ),
    "sampled random-write, 200 million": _sampled(
        Run("random-write", ("size=64MiB", "ops=200000000"))
    ),
}


def _peak_mib(engine: Engine, run: Run) -> float:
    simulate(engine, run)
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024


def report(bench: Bench) -> None:
    print("Peak memory of the quick engine")
    for name, run in RUNS.items():
        # The peak is that of all a process's children, and a child starts with its parent's.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as alone:
            peak = alone.submit(_peak_mib, bench.quick, run).result()
        print(f"  {name:<42}{peak:>6.0f} MiB", flush=True)
