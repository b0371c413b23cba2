"""The quick engine's peak memory, as runs grow."""

import multiprocessing
import resource
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

from mtesim.engines.interface import Engine
from mtesim.spec.runs import Run
from speed_parts.bench import GUESTS, Bench, cpu_seconds, simulate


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


def _usage(engine: Engine, run: Run) -> tuple[float, float]:
    seconds = cpu_seconds(lambda: simulate(engine, run))
    return seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024


def measured_alone(engine: Engine, run: Run) -> tuple[float, float]:
    """A run's CPU seconds, and its peak memory in MiB."""
    # The peak is that of all a process's children, and a child starts with its parent's.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as alone:
        return alone.submit(_usage, engine, run).result()


def report(bench: Bench) -> None:
    print("Peak memory of the quick engine")
    for name, run in RUNS.items():
        print(f"  {name:<42}{measured_alone(bench.quick, run)[1]:>6.0f} MiB", flush=True)
