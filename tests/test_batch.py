"""Batches in the quick engine, and what becomes of them when they are killed."""

import os
import select
import signal
import subprocess
import sys
from dataclasses import replace

import pytest

from mtesim.batch import Batch
from mtesim.engines import results, selection
from mtesim.spec.runs import Run
from mtesim.util import progress
from mtesim.util.errors import SimulatorError
from mtesim.util.paths import ROOT

SHORT = Run("store-loop", ("ops=100",))
PATIENCE = 120
KILLS = {
    "SIGKILL": lambda pid: os.kill(pid, signal.SIGKILL),
    "SIGKILL of the group": lambda pid: os.killpg(pid, signal.SIGKILL),
    "SIGTERM": lambda pid: os.kill(pid, signal.SIGTERM),
    "SIGINT": lambda pid: os.kill(pid, signal.SIGINT),
    "Ctrl-C": lambda pid: os.killpg(pid, signal.SIGINT),
}
ENDLESS_BATCH = """
import sys
from pathlib import Path
from mtesim import batch
from mtesim.engines import selection
from mtesim.spec import runs
from mtesim.util import errors

class Announcing(type(selection.ready("quick"))):
    def simulate(self, run, folder, stdin, watch):
        return super().simulate(run, folder, None, lambda p: (watch(p), print(p.pid, flush=True)))

endless = dict.fromkeys("abc", runs.Run("store-loop", ("ops=1000000000000",)))
engine = Announcing(selection.ready("quick").qemu)
points = batch.Batch(engine, endless, Path(sys.argv[1]), 1)
sys.exit(errors.report_errors(lambda: len(dict(points))))
"""


@pytest.fixture(scope="module")
def quick():
    return selection.ready("quick")


def start(*words):
    return subprocess.Popen(
        [sys.executable, *words],
        cwd=ROOT,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell's background job would inherit an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def validate(out):
    options = ["--machine=pixel8-x3", "--workload=store-loop", "--jobs=1"]
    return start("-m", "mtesim", "validate", "--engine=quick", *options, "--out", out)


def finished(out):
    """When each finished point's result was written."""
    keys = [key for key in out.glob("runs/quick/*/inputs.sha256") if key.stat().st_size]
    return {key.parent: key.with_name(results.FILE_NAME).stat().st_mtime_ns for key in keys}


def test_a_killed_validate_goes_on_to_the_same_result(quick, tmp_path):
    killed, undisturbed = tmp_path / "killed", tmp_path / "undisturbed"
    before = {}
    for kill in (KILLS["SIGKILL of the group"], KILLS["Ctrl-C"]):
        with validate(killed) as process:
            assert "left]" in next(line for line in process.stderr if line.startswith("[1/"))
            kill(process.pid)
        assert process.returncode != 0
        assert finished(killed).items() > before.items()
        before = finished(killed)

    resumed, said = validate(killed), validate(undisturbed).communicate()[1]
    assert f"{len(before)} more are done already" in resumed.communicate()[1]
    assert resumed.returncode == 0
    assert finished(killed).items() > before.items()
    assert f"simulating {len(finished(killed))} points" in said
    assert (killed / "simulated.csv").read_text() == (undisturbed / "simulated.csv").read_text()


@pytest.mark.parametrize("how", KILLS)
def test_no_simulator_outlives_its_batch(quick, tmp_path, how):
    with start("-c", ENDLESS_BATCH, tmp_path) as process:
        simulator = os.pidfd_open(int(process.stdout.readline()))
        KILLS[how](process.pid)
        ended = select.select([simulator], [], [], PATIENCE)[0]
        if not ended:
            signal.pidfd_send_signal(simulator, signal.SIGKILL)
        try:
            status = process.wait(PATIENCE)
        finally:
            process.kill()
            os.close(simulator)
    assert ended
    assert status == 130 if how in ("SIGINT", "Ctrl-C") else status < 0
    assert not finished(tmp_path)


@pytest.mark.parametrize("name", [results.FILE_NAME, "inputs.sha256"])
def test_a_half_written_point_is_made_again(quick, tmp_path, capsys, name):
    runs = Batch(quick, {"a": SHORT}, tmp_path, 1)
    cycles = dict(runs)["a"].cycles
    path = runs.folder_of("a") / name
    path.write_bytes(path.read_bytes()[:32])
    capsys.readouterr()
    assert dict(runs)["a"].cycles == cycles
    assert "simulating 1 points" in capsys.readouterr().err


def test_names_that_look_alike_have_their_own_folders(quick, tmp_path):
    names = ["a b", "a/b", "..", "x" * 300]
    runs = {name: replace(SHORT, words=(f"ops={100 + i}",)) for i, name in enumerate(names)}
    dict(Batch(quick, runs, tmp_path, 2))
    kept = {results.read(folder).parameters["ops"] for folder in finished(tmp_path)}
    assert kept == {"100", "101", "102", "103"}


def test_a_second_batch_waits_and_then_has_nothing_to_do(quick, tmp_path):
    script = (
        "import sys, pathlib; from mtesim import batch\n"
        "from mtesim.engines import selection; from mtesim.spec import runs\n"
        "two = dict.fromkeys('ab', runs.Run('store-loop', ('ops=100',)))\n"
        "dict(batch.Batch(selection.ready('quick'), two, pathlib.Path(sys.argv[1]), 1))"
    )
    first = iter(Batch(quick, dict.fromkeys("ab", SHORT), tmp_path, 1))
    next(first)
    with start("-c", script, tmp_path) as second:
        assert "waiting for another mtesim" in second.stderr.readline()
        assert len(list(first)) == 1
        assert "simulating 0 points" in second.stderr.read()


def test_a_failure_is_listed_and_not_kept(quick, tmp_path):
    too_big = Run("pointer-chase", ("size=4GiB",), overrides={"dram.size_mib": "64"})
    runs = Batch(quick, {"fits": SHORT, "too big": too_big}, tmp_path, 2)
    assert list(dict(runs)) == ["fits"]
    assert list(finished(tmp_path)) == [runs.folder_of("fits")]
    with pytest.raises(SimulatorError, match=r"1 of 2 points failed:\n  too big: .*log\.txt"):
        runs.raise_failures()


@pytest.mark.parametrize(
    ("elapsed", "done", "total", "jobs", "expected"),
    [
        (2, 1, 11, 1, ", about 20 s left"),
        (3, 1, 1000, 2, ", about 33 min left"),
        (600, 10, 190, 1, ", about 3.0 h left"),
        (600, 10, 10, 2, ""),
    ],
)
def test_the_time_left(elapsed, done, total, jobs, expected):
    assert progress.time_left(elapsed, done, total, jobs) == expected
