"""Sampled estimates against runs that time every instruction."""

import statistics
from dataclasses import replace

from mtesim.batch import Batch, jobs
from mtesim.engines.results import Result
from mtesim.spec import settings
from mtesim.spec.runs import Run
from mtesim.sweeps.points import Task
from mtesim.util.paths import STUDIES
from speed_parts.bench import GUESTS, Bench

SEEDS = range(1, 11)
"""A seed moves the windows. The full run has the first, since its cycles barely depend on it."""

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
    sampled = replace(run, sample_error=2.0)
    return {
        "full": run,
        "full baseline": run.with_mode("off"),
        "baseline": sampled.with_mode("off"),
        **{f"seed {seed}": replace(sampled, seed=seed) for seed in SEEDS},
    }


def _results(bench: Bench, name: str, task: Task) -> dict[str, Result]:
    runs = {f"{name}: {kind}": run for kind, run in _runs(task.run).items()}
    stdin = dict.fromkeys(runs, task.stdin) if task.stdin else {}
    batch = Batch(bench.quick, runs, bench.out, jobs.cores(), terse=True, stdin=stdin)
    made = {key.removeprefix(f"{name}: "): result for key, result in batch}
    batch.raise_failures()
    return made


def report(bench: Bench) -> None:
    print(
        f"{'Error of sampling':<22}{'Millions':>9}{'Mean':>8}{'Worst':>8}{'Interval':>10}"
        f"{'Held':>7}{'Slowdown':>10}{'Error':>8}"
    )
    all_errors, slowdown_errors, all_held = [], [], []
    for name, given in PROGRAMS.items():
        made = _results(bench, name, _task(given))
        truth, estimates = made["full"].cycles, [made[f"seed {seed}"] for seed in SEEDS]
        samplings = [result.sampling for result in estimates if result.sampling]
        errors = [abs(result.cycles / truth - 1) for result in estimates]
        held = [sampling.cycles[0] <= truth <= sampling.cycles[1] for sampling in samplings]
        width = statistics.fmean(sampling.error_percent for sampling in samplings)
        slowdown = truth / made["full baseline"].cycles
        slowdown_errors.append(estimates[0].cycles / made["baseline"].cycles / slowdown - 1)
        all_errors += errors
        all_held += held
        print(
            f"  {name:<20}{made['full'].instructions / 1e6:>9,.0f}{statistics.fmean(errors):>8.2%}"
            f"{max(errors):>8.2%}{width:>9.2f}%{sum(held):>4}/{len(held)}"
            f"{slowdown:>9.3f}x{slowdown_errors[-1]:>+8.2%}",
            flush=True,
        )
    sizes = list(map(abs, slowdown_errors))
    print(
        f"  {'all':<29}{statistics.fmean(all_errors):>8.2%}{max(all_errors):>8.2%}"
        f"{sum(all_held):>13}/{len(all_held)}"
        f"{statistics.fmean(sizes):>17.2%}, {max(sizes):.2%} at worst"
    )
