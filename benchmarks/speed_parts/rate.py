"""What a sampled rate run costs the host as its copies grow, and what sampling does to it."""

from dataclasses import replace

from mtesim.spec import settings
from mtesim.spec.runs import Run
from mtesim.sweeps import study
from speed_parts.bench import Bench, simulate
from speed_parts.memory import measured_alone

_COPIES = (19, 64, 192)
# A sixteenth of AmpereOne, on which whole runs are quick enough.
_SMALL_CHIP = {"machine": "ampereone", "dram.channels": 1, "l3.kib": 4096, "copies": 12}


def _program(name: str, more: settings.Settings) -> Run:
    levels = study.load("datacentre").grids[0]["program"]
    (level,) = (level for level in levels if level.label == name)
    return settings.run_of({**level.settings, **more})


def _short_runs() -> dict[str, Run]:
    apart = {**_SMALL_CHIP, "tagstore": "sequestered", "sample": True}
    stream = "sequential size=8MiB ops=8000000 --copies 4"
    writes = {**apart, "workload": "random-write size=8MiB ops=200000"}
    return {
        "cc1": _program("cc1", {**apart, "skip-insts": "100M", "max-insts": "20M"}),
        "random-write": settings.run_of(writes),
        "random-write beside sequential": settings.run_of({**writes, "copies": 8, "mix": stream}),
    }


def report(bench: Bench) -> None:
    print("A sampled rate run of cc1 on AmpereOne")
    for copies in _COPIES:
        run = _program("cc1", {"machine": "ampereone", "copies": copies})
        seconds, peak = measured_alone(bench.quick, run)
        print(f"  {copies:>3} copies {seconds:>6.0f} s {peak:>6.0f} MiB", flush=True)
    print("Each program's sampled cycles over its whole ones, with 12 processes")
    for name, run in _short_runs().items():
        sampled, whole = (simulate(bench.quick, r) for r in (run, replace(run, sample_error=None)))
        pairs = zip(sampled.programs, whole.programs, strict=True)
        print(f"  {name:<32}", *(f"{a.cycles / b.cycles:.3f}" for a, b in pairs), flush=True)
