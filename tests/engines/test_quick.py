"""What only the quick engine has, and what it must make sure of because QEMU does not."""

import os
import re
import resource
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor

import pytest

from mtesim.engines import selection
from mtesim.spec.runs import Run
from mtesim.util.paths import ROOT

pytestmark = pytest.mark.engine("quick")
MTESIM = [sys.executable, "-m", "mtesim"]


def test_auto_takes_it_where_there_is_no_gem5(tmp_path):
    environment = {**os.environ, "GEM5": str(tmp_path)}
    done = subprocess.run(
        [*MTESIM, "run", "--out", tmp_path], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0
    assert "because there is no gem5 source tree" in done.stderr
    assert "simulated by quick" in done.stderr


@pytest.mark.parametrize("what", ["adders", "pipes", "signals", "sleepers"])
def test_threads_interleave_in_the_same_way_every_time(simulate, guest, what):
    outcomes = [simulate("--cpus=4", "--", guest("sharing"), what) for _ in range(3)]
    assert len({(outcome.stdout, outcome.result.cycles) for outcome in outcomes}) == 1


def test_a_fault_ends_a_program_whose_other_threads_are_running(simulate, guest):
    outcome = simulate("--cpus=4", "--", guest("sharing"), "crash", status=139)
    assert "synchronous tag check fault" in outcome.stderr


def test_sharing_a_line_costs_more_than_having_one_each(simulate, guest):
    shared, apart = (
        simulate("--cpus=4", "--", guest("sharing"), what).result for what in ("adders", "apart")
    )
    assert shared.cycles > 2 * apart.cycles
    slower = simulate("--cpus=4", "--set=l3.snoop_ns=100", "--", guest("sharing"), "adders").result
    assert slower.cycles > 2 * shared.cycles


def test_the_guests_clock_is_the_simulated_one(simulate):
    outcome = simulate("store-loop")
    ns = float(outcome.stdout.splitlines()[1].split(",")[5])
    assert ns * outcome.result.machine["core"]["ghz"] == pytest.approx(
        outcome.result.cycles_per_op, rel=0.01
    )


def test_a_chase_past_the_tlbs_reach_pays_for_walks(measure):
    chase = "pointer-chase size=512KiB form=nodes --mte=off"
    free = measure(f"{chase} --set=tlb.timing=false").cycles_per_op
    second = measure(chase).cycles_per_op
    walked = measure(f"{chase} --set=tlb.l2_entries=8 --set=tlb.walk_cycles=30").cycles_per_op
    # 48 of its 128 pages are in the first level; a walk reads the L2 and takes 30 more.
    assert second - free == pytest.approx(4 * (1 - 48 / 128), rel=0.1)
    assert walked - second == pytest.approx((7 + 30) * (1 - 48 / 128), rel=0.2)


def test_an_in_order_core_cannot_overlap_checked_stores_misses_as_well(measure):
    line = "random-write size=2MiB"
    assert measure(f"{line} --set=core.in_order=true").cycles > 1.5 * measure(line).cycles


def peak_kib(run, folder):
    assert selection.ready("quick").simulate(run, folder).exit == 0
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss


def test_memory_does_not_grow_with_the_length_of_a_run(tmp_path):
    def peak(ops):
        with ProcessPoolExecutor(1) as alone:
            run = Run("tag-traffic", (f"ops={ops}",))
            return alone.submit(peak_kib, run, tmp_path).result()

    assert peak(200_000) - peak(20_000) < 1024


def test_odd_paths_and_values_reach_the_guest(simulate, guest, tmp_path):
    folder = tmp_path / "a,b=c d"
    folder.mkdir()
    shutil.copy(guest("ordinary"), folder / "-program")
    outcome = simulate(
        "--env=GREETING=a,b",
        *("--", "-program", "echo"),
        cwd=folder,
        env={**os.environ, "TMPDIR": str(folder), "PYTHONPATH": str(ROOT)},
    )
    assert "a,b" in outcome.stderr.splitlines()


def test_a_program_without_the_right_to_execute_runs(simulate, guest, tmp_path):
    shutil.copyfile(guest("ordinary"), tmp_path / "copy")
    assert simulate("--", tmp_path / "copy", "cat", input="x").stdout == "x"


def test_a_qemu_of_another_version_is_refused(simulate):
    environment = {**os.environ, "MTESIM_QEMU": "true"}
    assert "is not QEMU 10.1 or 10.2" in simulate(env=environment, status=2).stderr


def test_validate_keeps_the_points_that_it_has_finished(tmp_path):
    command = [*MTESIM, "validate", "--engine=quick", "--workload=store-loop", "--out", tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as first:
        next(line for line in first.stderr if line.startswith("[5/"))
        first.kill()
    again = subprocess.run(command, capture_output=True, text=True, check=True)
    assert int(re.search(r"(\d+) more are done already", again.stderr)[1]) >= 5
    assert "gem5 against the quick engine" in (tmp_path / "report.html").read_text()

    changed = tmp_path / "pixel8-x3.toml"
    changed.write_text('extends = "pixel8-x3"\nstore_check.cycles = 14.6\n')
    done = subprocess.run([*command, f"--machine={changed}"], capture_output=True, text=True)
    assert "14.6" in done.stderr
