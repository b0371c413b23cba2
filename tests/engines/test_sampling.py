"""--sample in the quick engine, against runs that time every instruction."""

import csv
import json
import signal
import subprocess
import sys

import pytest
from tiers import thorough

from mtesim.batch import Batch
from mtesim.engines import results, selection, timeline
from mtesim.engines.quick import recordings
from mtesim.setup import toolchain
from mtesim.spec.runs import Run
from mtesim.util.paths import ROOT

pytestmark = pytest.mark.engine("quick")
MTESIM = [sys.executable, "-m", "mtesim"]
# Few windows, so that a short program has gaps between them.
COARSE = "--sample-error=10"


@pytest.fixture
def phases(remembered, guest):
    return lambda *options, words=("120",): remembered(*options, "--", guest("phases"), *words)


@pytest.fixture
def skimmed(simulate, guest):
    """Run a case of guests/skimmed.c, all of which falls between windows."""
    return lambda case, *options, **more: simulate(
        "--sample", *options, "--", guest("skimmed"), case, **more
    )


def holds(interval, value):
    return interval[0] <= value <= interval[1]


def test_the_estimate_is_close_and_its_intervals_hold_the_truth(phases):
    full, sampled = phases().result, phases("--sample").result
    assert sampled.instructions == full.instructions
    assert sampled.cycles == pytest.approx(full.cycles, rel=0.03)
    assert sampled.sampling.timed_instructions < full.instructions / 2
    assert holds(sampled.sampling.cycles, full.cycles)
    assert sampled.sampling.counters.keys() == full.counters.keys()
    for name in ("checked_loads", "checked_stores", "serialisation_stall_cycles"):
        assert holds(sampled.sampling.counters[name], full.counters[name])
    assert sampled.sampling.counters["tag_stores"] == (full.counters["tag_stores"],) * 2


def test_a_prefetcher_follows_a_stream_into_the_windows(simulate, tmp_path):
    # A position-independent program, since its addresses need more than 32 bits.
    program, source = tmp_path / "stream", ROOT / "tests" / "guests" / "slow_stream.c"
    flags = ["-O1", "-march=armv8.5-a+memtag", "-pie"]
    subprocess.run([toolchain.GCC, *flags, source, "-o", program], check=True)
    full, sampled = (simulate(*how, "--", program).result for how in ([], [COARSE]))
    reads = full.counters["data_dram_reads"]
    assert sampled.counters["data_dram_reads"] == pytest.approx(reads, rel=0.05)
    assert holds(sampled.sampling.cycles, full.cycles)


def test_the_program_does_the_same(phases):
    full, sampled = phases(), phases("--sample")
    assert sampled.stdout == full.stdout
    assert sampled.result.pages_tagged == full.result.pages_tagged


def test_only_a_sampled_result_has_a_sampling_entry(phases):
    full, sampled = (
        json.loads((outcome.folder / results.FILE_NAME).read_text())
        for outcome in (phases(), phases("--sample"))
    )
    assert sampled.keys() - full.keys() == {"sampling"}
    assert sampled["regions"][0].keys() - full["regions"][0].keys() == {"sampling"}


def test_no_recording_is_left_and_the_timeline_tiles_the_region(phases):
    outcome = phases("--sample")
    assert not list(outcome.folder.glob("recording*"))
    (stretches,) = timeline.read(outcome.folder)
    assert sum(stretch.instructions for stretch in stretches) == outcome.result.instructions


def test_a_smaller_error_takes_more_windows(phases):
    coarse, fine = (phases(option).result.sampling for option in (COARSE, "--sample"))
    assert fine.windows > 3 * coarse.windows
    assert fine.error_percent < coarse.error_percent


def test_a_missed_target_is_reported(phases):
    outcome = phases("--sample-error=0.2", words=("10",))
    assert not outcome.result.sampling.target_met
    assert "not the 0.2% that was wanted" in outcome.stderr


def test_the_seed_moves_the_windows_and_nothing_else_does(simulate, guest):
    first, again, other = (
        simulate(COARSE, f"--seed={seed}", "--", guest("phases"), "60").result for seed in (1, 1, 2)
    )
    assert first.regions == again.regions
    assert first.cycles != other.cycles


def test_the_slowdown_has_an_interval(phases):
    truth = phases("--overhead").result.overhead.slowdown
    outcome = phases("--sample", "--overhead")
    low, high = outcome.result.overhead.interval
    assert low < truth < high < 1.15 * low
    assert f"({low:.2f}x to {high:.2f}x)" in outcome.stderr


@pytest.mark.parametrize("line", ["store-loop", "gemm --machine=pixel8-a510", "cas threads=2"])
def test_a_short_run_is_timed_whole(measure, line):
    full, sampled = measure(line), measure(f"{line} --sample")
    assert sampled.sampling.timed_instructions == sampled.instructions
    assert sampled.cycles == pytest.approx(full.cycles, rel=0.005)


def test_each_region_has_its_own_estimate(phases):
    full, sampled = (phases(*how, words=("60", "regions")).result for how in ([], [COARSE]))
    assert [r.instructions for r in sampled.regions] == [r.instructions for r in full.regions]
    assert len(full.regions) == 2
    for estimate, truth in zip(sampled.regions, full.regions, strict=True):
        assert holds(estimate.sampling.cycles, truth.cycles)


def test_a_region_starts_and_stops_at_the_exact_instruction(phases):
    cut = ("--skip-insts=5000003", "--max-insts=7000001")
    full, sampled = (phases(*cut, *how).result for how in ([], [COARSE]))
    assert (sampled.instructions, sampled.ending.cause) == (7_000_001, "max-insts")
    assert holds(sampled.sampling.cycles, full.cycles)


def test_kernel_time_is_counted_exactly(phases):
    costs = ("--set=kernel.call_cycles=100000", "--set=kernel.mapping_cycles=7")
    full, sampled = (phases(*costs, *how, words=("40",)).result for how in ([], [COARSE]))
    assert sampled.counters["kernel_cycles"] == full.counters["kernel_cycles"] > 4_000_000
    assert holds(sampled.sampling.cycles, full.cycles)


def test_sleep_is_counted_exactly(skimmed):
    result = skimmed("sleep").result
    asleep = 0.5e9 * result.machine["core"]["ghz"]
    assert result.cycles == pytest.approx(asleep, rel=0.01)
    assert result.sampling.timed_instructions > 100_000


def test_tags_stay_exact_between_windows(skimmed, simulate, guest):
    outcome = skimmed("tags")
    assert outcome.stdout == simulate("--", guest("skimmed"), "tags").stdout
    assert outcome.result.sampling.checks_skipped


def test_a_skipped_check_is_owned_up_to_and_an_option_keeps_it(skimmed):
    skipping = skimmed("mismatch")
    assert skipping.result.sampling.checks_skipped
    assert "--sample-checks" in skipping.stderr
    checking = skimmed("mismatch", "--sample-checks", status=139).result
    assert (checking.ending.code, checking.sampling.checks_skipped) == (9, False)


def test_a_program_that_expects_a_tag_fault_gets_it(skimmed):
    assert skimmed("expected").stdout == "caught 9\n"


def test_a_handler_works_between_windows(skimmed):
    assert skimmed("handled").stdout == "caught 2\ntag 0\n"


def test_a_crash_between_windows_is_placed_roughly(skimmed):
    outcome = skimmed("crash", status=139)
    assert outcome.result.ending.symbol.startswith("crash+")
    assert "died between windows" in outcome.stderr


@pytest.mark.parametrize("pattern", ["uneven", "queue", pytest.param("locked", marks=thorough)])
def test_threads_are_timed_along_the_critical_path(simulate, guest, pattern):
    words = ("--cpus=3", "--", guest("teams"), pattern, "100")
    full, sampled = simulate(*words), simulate("--sample", *words)
    assert sampled.stdout == full.stdout
    assert sampled.result.cycles == pytest.approx(full.result.cycles, rel=0.03)


@pytest.mark.parametrize(
    ("page_fault_cycles", "error"), [pytest.param(0, 0.06, marks=thorough), (1154, 0.15)]
)
def test_short_phases_between_barriers_get_a_rough_estimate_that_says_so(
    simulate, guest, page_fault_cycles, error
):
    kernel = (f"--set=kernel.page_fault_cycles={page_fault_cycles}", "--set=kernel.call_cycles=0")
    words = ("--cpus=3", *kernel, "--", guest("teams"), "barriers", "100")
    full, sampled = simulate(*words), simulate("--sample", *words)
    assert sampled.result.cycles == pytest.approx(full.result.cycles, rel=error)
    assert "not the 2% that was wanted" in sampled.stderr


@thorough
def test_misses_just_before_a_barrier_count_once_wherever_the_windows_fall(simulate, guest):
    words = ("--cpus=3", "--mte=off", "--", guest("teams"), "barriers", "1000")
    full = simulate(*words).result.cycles
    sampled = [simulate("--sample", f"--seed={seed}", *words).result.cycles for seed in (1, 2, 3)]
    assert sampled == pytest.approx([full] * 3, rel=0.08)


@pytest.mark.parametrize("what", ["adders", "pipes", "signals", "sleepers"])
def test_sampled_threads_interleave_in_the_same_way_every_time(simulate, guest, what):
    outcomes = [simulate(COARSE, "--cpus=4", "--", guest("sharing"), what) for _ in range(2)]
    assert len({(outcome.stdout, outcome.result.cycles) for outcome in outcomes}) == 1


def test_explain_finds_the_same_cause(simulate, guest):
    outcome = simulate(COARSE, "--explain", "--", guest("phases"), "60")
    found = json.loads((outcome.folder / "explain.json").read_text())
    assert found["causes"]["serialisation"] == pytest.approx(found["overhead"], rel=0.2)
    assert found["functions"][0]["name"] == "one_round"
    assert not list(outcome.folder.glob("recording*"))


def test_a_plug_in_runs_in_the_windows(phases):
    plugin = f"--plugin={ROOT / 'examples' / 'check_filter.cc'}"
    plain, filtered = (phases(COARSE, *how).result for how in ([], [plugin]))
    assert holds(filtered.sampling.cycles, phases(plugin).result.cycles)
    assert filtered.cycles < plain.sampling.cycles[0]
    assert len(filtered.sampling.counters) > len(plain.sampling.counters)


def test_an_interrupted_run_gives_what_it_has(guest, tmp_path):
    command = [*MTESIM, "run", COARSE, "--out", tmp_path, "--", guest("phases"), "10000000"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        for _ in range(40):
            process.stdout.readline()
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert process.returncode == 130
    assert results.read(tmp_path).sampling.windows > 0


@pytest.mark.parametrize("text", ["0", "-1", "60", "nan", "two", ""])
def test_a_bad_error_is_refused(simulate, text):
    assert "not a percentage" in simulate(f"--sample-error={text}", status=2).stderr


class TestSharing:
    @pytest.fixture
    def executions(self, monkeypatch):
        made, make = [], recordings.make
        monkeypatch.setattr(recordings, "make", lambda *given: made.append(1) or make(*given))
        return made

    @pytest.fixture
    def batch(self, guest, tmp_path):
        def run(changes, words=("30",), **options):
            base = Run(None, (str(guest("phases")), *words), sample_error=10.0)
            runs = {name: base.with_keys(keys) for name, keys in changes.items()}
            made = Batch(selection.ready("quick"), runs, tmp_path, 2, **options)
            found = dict(made)
            made.raise_failures()
            return found

        return run

    def test_timing_keys_share_one_execution(self, batch, executions, tmp_path):
        changes = {
            "plain": {},
            "overlapped": {"store_check.in_flight": "0"},
            "slower": {"core.ghz": "1", "tagstore.kind": "ecc", "l3.kib": "4096", "l3.ways": "16"},
        }
        shared = batch(changes)
        assert len(executions) == 1
        assert shared["overlapped"].cycles < shared["plain"].cycles
        assert shared["slower"].machine["core"]["ghz"] == 1
        assert not list((tmp_path / "checkpoints").iterdir())
        logs = [path.read_text() for path in tmp_path.glob("runs/quick/*/log.txt")]
        assert len(logs) == 3
        assert all("round 29" in log for log in logs)
        for name, keys in changes.items():
            assert batch({name: keys}, rerun=True)[name].regions == shared[name].regions

    def test_a_key_that_the_guest_can_see_does_not(self, batch, executions):
        batch({"plain": {}, "moved": {"dram.scatter_seed": "5"}})
        assert len(executions) == 2

    def test_nor_does_another_input(self, batch, executions, tmp_path):
        inputs = {name: tmp_path / name for name in "ab"}
        for name, path in inputs.items():
            path.write_text(name * 100)
        made = batch({"a": {}, "b": {}}, words=("30", "stdin"), stdin=inputs)
        assert made["a"].output_checksum != made["b"].output_checksum

    def test_nor_does_a_program_that_changes_what_it_reads(self, executions, tmp_path, guest):
        data = tmp_path / "data"
        data.write_text("x")
        run = Run(None, (str(guest("skimmed")), "update", str(data)), sample_error=10.0)
        runs = {str(n): run.with_keys({"store_check.in_flight": str(n)}) for n in range(6)}
        assert len(dict(Batch(selection.ready("quick"), runs, tmp_path, 3))) == len(executions) == 6

    def test_a_kept_recording_is_made_again_if_a_file_changes(
        self, batch, executions, tmp_path, guest
    ):
        data = tmp_path / "data"
        run = Run(None, (str(guest("skimmed")), "read", str(data)), sample_error=10.0)
        for number, (text, expected) in enumerate([("one", 1), ("one", 1), ("two", 2)]):
            if not data.exists() or data.read_text() != text:
                data.write_text(text)
            runs = {f"run {number}": run}
            dict(Batch(selection.ready("quick"), runs, tmp_path, 1, keeps_recordings=True))
            assert len(executions) == expected


def test_a_sweep_gives_intervals(guest, tmp_path):
    command = ["sweep", COARSE, "--vary=store_check.in_flight=1,0", f"--out={tmp_path}"]
    subprocess.run([*MTESIM, *command, "--", guest("phases"), "30"], check=True)
    with (tmp_path / "results.csv").open(encoding="utf-8-sig") as file:
        points = [row for row in csv.DictReader(file) if row["role"] == "point"]
    assert [row["engine"] for row in points] == ["quick", "quick"]
    for row in points:
        assert float(row["slowdown_low"]) < float(row["slowdown"]) < float(row["slowdown_high"])
        assert 0 < float(row["cycles_error_percent"]) < 20


def test_validate_can_sample(tmp_path):
    command = ["validate", "--sample", "--workload=store-loop", "--machine=pixel8-x3"]
    subprocess.run([*MTESIM, *command, f"--out={tmp_path}"], check=True)
    made = [results.read(folder) for folder in tmp_path.glob("runs/quick/*")]
    assert made
    assert all(result.sampling for result in made)
