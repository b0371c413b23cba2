"""mtesim.run, sweep and compare."""

from dataclasses import replace

import pytest

import mtesim
from mtesim.engines.quick.engine import Quick
from mtesim.util.paths import BUILD, SIMULATED


def test_run_gives_a_row_for_each_region():
    serial = mtesim.run("store-loop", engine="quick", ops=1000, reps=2)
    free = mtesim.run("store-loop ops=1000", {"store_check.in_flight": 0}, engine="quick")
    assert list(serial.checked_stores) == [1000, 1000]
    assert serial.cycles[1] > 5 * free.cycles[0]
    assert (serial.attrs["exit"], serial.attrs["engine"]) == (0, "quick")


def test_a_guests_death_is_a_result_and_a_mistake_is_an_error():
    program = [BUILD / "tests" / "guests" / "ordinary", "use-after-free"]
    assert mtesim.run(program=program, engine="quick").attrs["ending"]["signal"] == 11
    with pytest.raises(mtesim.UsageError, match="did you mean 'machine'"):
        mtesim.run("store-loop", machin="ampereone")


def test_sweep_gives_what_it_wrote(tmp_path):
    frame = mtesim.sweep("store-loop", {"adds": [0, 8]}, engine="quick", out=tmp_path, ops=1000)
    slowdowns = frame[frame.role == "point"].set_index("adds").slowdown
    assert (slowdowns[0] > 5, slowdowns[8] < 1.1) == (True, True)
    assert frame.equals(mtesim.read_sweep(tmp_path))

    frame.assign(format=2).to_csv(tmp_path / "results.csv")
    with pytest.raises(mtesim.UsageError, match="format 2"):
        mtesim.read_sweep(tmp_path)


def test_compare_gives_the_points_behind_its_score():
    frame = mtesim.compare(SIMULATED / "quick.csv")
    held_out = frame[(frame.role == "holdout") & (frame.metric == "slowdown")]
    score = frame.attrs["holdout"]["mean_abs_error_pct"]
    assert held_out.error_pct.abs().mean() == pytest.approx(score)


@pytest.mark.parametrize("kept", [True, False])
def test_a_failed_repeats_warning_names_its_log_only_if_that_is_kept(tmp_path, monkeypatch, kept):
    def fail_second(engine, run, folder, simulate=Quick.simulate, **options):
        return replace(simulate(engine, run, folder, **options), exit=int(run.seed == 2))

    monkeypatch.setattr(Quick, "simulate", fail_second)
    with pytest.warns(mtesim.ResultWarning, match="repeat 2 failed, with status 1") as caught:
        mtesim.run("store-loop ops=100", engine="quick", repeat=2, out=tmp_path if kept else None)
    ending = str(caught[0].message).partition("; ")[2]
    assert ending.startswith(f"see {tmp_path}/repeat-2/log.txt" if kept else "its log ends:\n")
