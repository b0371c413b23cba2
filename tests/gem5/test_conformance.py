"""The conformance programs, on both of gem5's cores."""

import pytest
from conformance.manifest import RUNS

NEVER_MEASURE = f"--skip-insts={10**12}"
CORES = {
    "o3": ["--machine=pixel8-x3"],
    "atomic": ["--machine=pixel8-x3", NEVER_MEASURE],
    # Every mechanism that holds an instruction back, and the other tag store.
    "o3-hindered": [
        "--machine=ampereone",
        "--set=mte.modes=sync,async,asymm",
        "--set=check_slots.count=1",
        "--set=l3.kib=1024",
    ],
}
# These runs do the same whatever holds them back.
CASES = [
    pytest.param(run, core, id=f"{run.id}-{core}")
    for run in RUNS
    for core in CORES
    if core != "o3-hindered" or run.program not in ("deaths", "tunables")
]


@pytest.mark.parametrize(("run", "core"), CASES)
def test_conforms(simulate, run, core):
    outcome = simulate(
        *CORES[core],
        "--mte=off",
        f"--cpus={run.cpus}",
        f"--set=mte.preferred_mode={run.preferred}",
        *(f"--env={name}={value}" for name, value in run.env.items()),
        "--",
        run.binary,
        *run.args,
        status=None,
    )
    if run.stdout is None:
        lines = outcome.stdout.splitlines()
        assert [line for line in lines if not line.startswith("ok ")] == []
        assert lines or run.status != 0, outcome.stderr
    else:
        assert outcome.stdout == run.stdout
    assert outcome.status == run.status, outcome.stderr
    assert outcome.result.exit == run.status
    assert bool(outcome.result.regions) == (core != "atomic")
