"""Sampled runs in gem5, from the quick engine's survey to the result."""

import signal
import subprocess
import sys

import pytest
from tiers import thorough

from mtesim.batch import Batch
from mtesim.engines import results
from mtesim.engines.gem5 import checkpoints
from mtesim.engines.gem5.engine import Gem5Engine
from mtesim.spec.runs import Run

pytestmark = pytest.mark.engine("gem5")

ROUNDS = 15
TEXT = "".join(f"{round:8}" for round in range(ROUNDS))


@pytest.fixture
def phases(simulate, guest, tmp_path):
    """Run guests/phases.c: `phases("OPTIONS", WORD, ...)`."""
    (tmp_path / "input").write_text("in")

    def run(options, *words, rounds=ROUNDS, **more):
        program = ["--", guest("phases"), str(rounds), *words]
        return simulate(*options.split(), *program, cwd=tmp_path, input=TEXT, **more)

    return run


@pytest.mark.slow_in_gem5
def test_windows_that_use_files_and_a_pipe_leave_the_host_alone(phases, tmp_path):
    reference = phases("", "io", "fault", engine="quick", status=139)
    (tmp_path / "log").unlink()
    outcome = phases("--sample --profile", "io", "fault", status=139)
    result = outcome.result
    assert outcome.stdout == reference.stdout
    # The survey and the fast-forward each append, and no window does.
    assert (tmp_path / "log").read_text() == "x" * ROUNDS * 2
    assert "the program ran twice" in outcome.stderr
    assert "ended early" not in outcome.stderr
    assert result.sampling.windows >= 8
    assert result.sampling.timed_instructions < result.instructions / 4
    assert result.instructions == pytest.approx(reference.result.instructions, rel=0.02)
    assert result.cycles == pytest.approx(reference.result.cycles, rel=0.2)
    assert result.sampling.counters["sync_tag_faults"] == (1, 1)
    (profile,) = result.profile.values()
    assert sum(profile.values()) == pytest.approx(result.cycles, rel=0.1)
    assert not (outcome.folder / "windows").exists()


def test_a_short_program_is_timed_whole_with_the_input_that_the_survey_took(phases):
    outcome = phases("--sample", "stdin", rounds=1)
    assert outcome.stdout == phases("", "stdin", rounds=1, engine="quick").stdout
    assert outcome.result.sampling.cycles == (outcome.result.cycles,) * 2


@thorough
def test_the_intervals_hold_the_figures_of_a_whole_run(phases):
    whole, sampled = (phases(f"--overhead {more}", rounds=30).result for more in ("", "--sample"))
    assert sampled.instructions == pytest.approx(whole.instructions, rel=1e-4)
    assert sampled.counters["checked_stores"] == whole.counters["checked_stores"]
    assert sampled.sampling.cycles[0] <= whole.cycles <= sampled.sampling.cycles[1]
    assert sampled.overhead.slowdown == pytest.approx(whole.overhead.slowdown, rel=0.1)


@thorough
def test_regions_and_their_bounds_are_respected(phases):
    options = "--sample --skip-insts=500K --max-insts=3200K --machine=pixel8-a510"
    outcome = phases(options, "regions", rounds=18)
    long, short = outcome.result.regions
    assert long.instructions == 3_200_000
    assert long.sampling.windows >= 8
    assert short.sampling.cycles == (short.cycles,) * 2
    assert short.sampling.timed_instructions == pytest.approx(short.instructions, abs=10)
    assert len(outcome.stdout.splitlines()) == 18


@thorough
def test_threads_that_meet_through_a_pipe_are_sampled(phases):
    whole, sampled = (
        phases(f"--cpus=2 {more}", "thread", rounds=10).result for more in ("", "--sample")
    )
    assert sampled.output_checksum == whole.output_checksum
    assert sampled.sampling.windows >= 8
    assert sampled.cycles == pytest.approx(whole.cycles, rel=0.25)


@thorough
def test_a_batch_shares_one_fast_forward_until_the_input_changes(gem5, guest, tmp_path):
    run = Run(None, (str(guest("phases")), str(ROUNDS), "stdin"), sample_error=2)
    runs = {"serial": run, "overlapped": run.with_keys({"store_check.in_flight": "0"})}
    text = tmp_path / "text"

    def batch(runs):
        made = Batch(Gem5Engine(gem5), runs, tmp_path, 2, stdin=dict.fromkeys(runs, text))
        found = dict(made)
        made.raise_failures()
        folders = list(map(made.folder_of, runs))
        surveys = sum((folder / "survey").exists() for folder in folders)
        return found, surveys, [(folder / results.LOG_NAME).read_text() for folder in folders]

    text.write_text(TEXT)
    found, surveys, logs = batch(runs)
    assert surveys == len(list(tmp_path.glob(f"checkpoints/*/{checkpoints.MANIFEST}"))) == 1
    assert found["serial"].cycles > 1.2 * found["overlapped"].cycles
    assert found["overlapped"].machine["store_check"]["in_flight"] == 0
    assert [log.count("round ") for log in logs] == [ROUNDS, ROUNDS]

    text.write_text(TEXT[::-1])
    again, surveys, logs = batch({f"{name} 2": run for name, run in runs.items()})
    assert surveys == 1
    assert sum("standard input is not the same" in log for log in logs) == 1
    assert again["serial 2"].output_checksum != found["serial"].output_checksum


@thorough
def test_an_interrupt_gives_a_result_and_leaves_no_checkpoint(guest, tmp_path):
    command = [sys.executable, "-m", "mtesim", "run", "--engine=gem5", "--sample"]
    command += [f"--out={tmp_path}", "--", guest("phases"), "1000"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        for _ in range(150):
            process.stdout.readline()
        process.send_signal(signal.SIGINT)
        process.communicate()
    result = results.read(tmp_path)
    assert (process.returncode, result.ending.cause) == (130, "interrupted")
    assert 0 < result.sampling.timed_instructions < result.instructions < 200_000_000
    assert not (tmp_path / "windows").exists()
