"""A sweep of timing keys whose points share one execution, against the same runs made apart."""

import itertools
import tempfile
from pathlib import Path

from mtesim.batch import Batch
from mtesim.util.errors import SimulatorError
from speed_parts.bench import Bench, cpu_seconds, real_programs, simulate

PROGRAM = "perl"
"""sqlite3 reads /dev/urandom, so no two of its executions are quite the same."""
KEYS = {
    "store_check.in_flight": ("1", "2", "4", "0"),
    "tagstore.kind": ("sequestered", "ecc"),
    "l2.kib": ("512", "1024"),
}


def report(bench: Bench) -> None:
    task = real_programs()[PROGRAM]
    runs = {
        " ".join(values): task.run.with_keys(dict(zip(KEYS, values, strict=True)))
        for values in itertools.product(*KEYS.values())
    }
    stdin = dict.fromkeys(runs, task.stdin) if task.stdin else {}
    swept: dict[str, int] = {}
    separate: dict[str, int] = {}
    with tempfile.TemporaryDirectory() as out:
        batch = Batch(bench.quick, runs, Path(out), 1, terse=True, stdin=stdin)
        shared = cpu_seconds(lambda: swept.update((name, result.cycles) for name, result in batch))
        batch.raise_failures()
    apart = cpu_seconds(
        lambda: separate.update(
            (name, simulate(bench.quick, run, task.stdin).cycles) for name, run in runs.items()
        )
    )
    if swept != separate:
        raise SimulatorError("a point of the sweep differs from the same run made alone")
    print(
        f"{len(runs)} points of {PROGRAM} take {shared:.0f} CPU seconds as a sweep, and "
        f"{apart:.0f} as separate runs: {shared / apart:.2f} as much, for the same cycles"
    )
