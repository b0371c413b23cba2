"""Sampled estimates against runs that time every instruction."""

import itertools
import statistics
from dataclasses import replace

from mtesim.batch import Batch, jobs
from mtesim.engines.results import Result
from mtesim.spec import settings
from mtesim.spec.runs import Run
from mtesim.sweeps.points import Task
from mtesim.util.paths import STUDIES
from speed_parts.bench import GUESTS, Bench

SEEDS = range(1, 6)
"""A seed moves the windows. The full run has the first, since its cycles barely depend on it."""
MODES = ("sync", "off")

_TUTORIAL = "/usr/share/doc/hmmer2/examples/tutorial"
_PERL = {"debian": "perl-base", "env.PERL_HASH_SEED": 1}

# Some hundreds of millions of instructions each, which a full run can afford.
PROGRAMS: dict[str, dict[str, object]] = {
    "perl": {**_PERL, "program": "/usr/bin/perl - 400", "stdin": "words.pl"},
    "perl records, A715": {
        **_PERL,
        "program": "/usr/bin/perl - 60000",
        "stdin": "records.pl",
        "machine": "pixel8-a715",
    },
    "perl MineSweeper": {
        **_PERL,
        "program": "/usr/bin/perl - 30000",
        "stdin": "records.pl",
        "heap": "tag-and-sweep",
    },
    "sqlite3, AmpereOne": {
        "debian": "sqlite3",
        "program": "/usr/bin/sqlite3 -cmd '.parameter set :sales 15000'",
        "stdin": "orders.sql",
        "machine": "ampereone",
    },
    "bzip2": {"debian": "bzip2", "program": "/bin/bzip2 -c /lib/aarch64-linux-gnu/libc.so.6"},
    "gnugo, A510": {
        "debian": "gnugo",
        "program": "/usr/games/gnugo --mode gtp --level 2 --seed 1",
        "stdin": "opening.gtp",
        "machine": "pixel8-a510",
    },
    "hmmer2": {
        "debian": "hmmer2",
        "program": f"/usr/bin/hmm2search --cpu 0 {_TUTORIAL}/rrm.hmm {_TUTORIAL}/globins630.fa",
    },
    "phases": {"program": [GUESTS / "phases", 1000]},
    "gemm": {"workload": "gemm ops=20000000"},
    "random-write, A510": {
        "workload": "random-write size=32MiB ops=10000000",
        "machine": "pixel8-a510",
    },
    "pointer-chase": {"workload": "pointer-chase size=16MiB ops=10000000"},
    "parallel-read": {"workload": "parallel-read threads=4 ops=2000000"},
    **{
        f"threads: {pattern}": {"program": [GUESTS / "teams", pattern, 1000], "cpus": 3}
        for pattern in ("uneven", "barriers", "queue", "locked")
    },
}


def _task(given: dict[str, object]) -> Task:
    stdin = STUDIES / "inputs" / str(given["stdin"]) if "stdin" in given else None
    return Task(settings.run_of(given), stdin)


def _runs(run: Run) -> dict[str, Run]:
    runs = {}
    for mode in MODES:
        full = runs[f"{mode} full"] = run.with_mode(mode)
        runs |= {f"{mode} {seed}": replace(full, sample_error=2.0, seed=seed) for seed in SEEDS}
    return runs


def _results(bench: Bench, name: str, task: Task) -> dict[str, Result]:
    runs = {f"{name}: {kind}": run for kind, run in _runs(task.run).items()}
    stdin = dict.fromkeys(runs, task.stdin) if task.stdin else {}
    batch = Batch(bench.quick, runs, bench.out, jobs.cores(), terse=True, stdin=stdin)
    made = {key.removeprefix(f"{name}: "): result for key, result in batch}
    batch.raise_failures()
    return made


def _errors(made: dict[str, Result]) -> list[list[float]]:
    """Of the cycles in both modes; 1 for each interval that holds; and of the slowdowns."""
    ratios, held = {}, []
    for mode, seed in itertools.product(MODES, SEEDS):
        truth, estimate = made[f"{mode} full"].cycles, made[f"{mode} {seed}"]
        assert estimate.sampling
        ratios[mode, seed] = estimate.cycles / truth
        held.append(float(estimate.sampling.cycles[0] <= truth <= estimate.sampling.cycles[1]))
    slowdowns = [abs(ratios["sync", seed] / ratios["off", seed] - 1) for seed in SEEDS]
    return [[abs(ratio - 1) for ratio in ratios.values()], held, slowdowns]


def _cells(cycles: list[float], held: list[float], slowdowns: list[float]) -> str:
    return (
        f"{statistics.fmean(cycles):>8.2%}{max(cycles):>8.2%}{sum(held):>5.0f}/{len(held):<3}"
        f"{statistics.fmean(slowdowns):>11.2%}{max(slowdowns):>8.2%}"
    )


def report(bench: Bench) -> None:
    print(
        f"{'Error of sampling':<22}{'Millions':>9}{'Cycles':>8}{'Worst':>8}{'Held':>9}"
        f"{'Slowdown':>11}{'Worst':>8}"
    )
    rows = []
    for name, given in PROGRAMS.items():
        made = _results(bench, name, _task(given))
        rows.append(_errors(made))
        millions = made["sync full"].instructions / 1e6
        print(f"  {name:<20}{millions:>9,.0f}{_cells(*rows[-1])}", flush=True)
    columns = (list(itertools.chain(*column)) for column in zip(*rows, strict=True))
    print(f"  {'all':<29}{_cells(*columns)}")
