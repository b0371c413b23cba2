"""Rate runs: copies and mixes of processes, which share the L3, the tag store and DRAM."""

import signal
import subprocess
import sys

import pytest
from tiers import thorough

import mtesim

SMALL = (
    "--machine=ampereone --set=l2.kib=128 --set=l3.kib=256 --set=dram.channels=1 "
    "--set=dram.size_mib=256 --set=tagstore.cache_kib=2"
)
READS = "random-read size=512KiB ops=2000"
STORES = "store-loop ops=4000"


@pytest.mark.parametrize("machine", ["pixel8-a715", "pixel8-a510"])
@pytest.mark.sampled(2)
def test_copies_that_share_nothing_take_the_time_of_one(measure, remembered, machine):
    line = f"--machine={machine} {STORES}"
    one, made = measure(line), remembered(*line.split(), "--copies=3")
    three = made.result
    assert three.cycles == pytest.approx(one.cycles, rel=0.05)
    assert three.instructions == pytest.approx(3 * one.instructions, rel=0.01)
    assert three.counters["checked_stores"] == pytest.approx(3 * 4000, rel=0.01)
    assert [(p.name, p.mte, p.copies) for p in three.programs] == [("store-loop", "sync", 3)]
    assert (made.stdout.count("ns_per_op"), three.warnings) == (1, [])


def test_copies_have_their_own_lines_and_compete_for_the_l3(measure):
    line = f"{SMALL} --set=l3.kib=1024 {READS}"
    one, four = measure(line), measure(f"{line} --copies=4")
    assert four.counters["l2_misses"] == pytest.approx(4 * one.counters["l2_misses"], rel=0.15)
    assert one.counters["data_dram_reads"] < 100 < 2000 < four.counters["data_dram_reads"]
    assert four.cycles > 1.3 * one.cycles


@pytest.mark.engine("gem5")
@pytest.mark.slow_in_gem5
@pytest.mark.parametrize("store", ["ecc", "sequestered"])
def test_gem5_confirms_a_scaled_down_chip(simulate, store):
    words = f"{SMALL} --tagstore={store} --copies=12 random-write size=512KiB ops=2000".split()
    gem5, quick = (simulate(*words, engine=engine).result for engine in ("gem5", "quick"))
    assert quick.cycles == pytest.approx(gem5.cycles, rel=0.2)
    for name in ("data_dram_reads", "data_dram_writes", "tag_dram_reads"):
        assert quick.counters[name] == pytest.approx(gem5.counters[name], rel=0.15)


def test_a_mix_gives_each_program_its_own_mode_and_slowdown(simulate):
    mix = ["--mix", f"{STORES} --copies 2", "--mix", f"--mte off {STORES}"]
    made = simulate("--overhead", *mix)
    tagged, plain = made.result.programs
    assert (tagged.copies, tagged.mte, plain.copies, plain.mte) == (2, "sync", 1, "off")
    assert (tagged.counters["checked_stores"] > 3900, "checked_stores" in plain.counters) == (1, 0)
    assert tagged.slowdown > 5
    assert plain.slowdown == pytest.approx(1, abs=0.05)
    assert made.result.overhead.slowdown == pytest.approx(tagged.slowdown, rel=0.05)
    assert f"slowdown {plain.slowdown:.2f}x" in made.stderr
    assert any("beside only the first" in warning for warning in made.result.warnings)


@pytest.mark.engine("quick")
def test_sequestered_tags_slow_an_untagged_neighbour_and_ecc_tags_do_not(simulate):
    def neighbour(store):
        words = f"{SMALL} --tagstore={store} --overhead --mte=off {READS}".split()
        crowd = "random-read size=512KiB ops=3000 --mte sync --copies 8"
        return simulate(*words, "--mix", crowd).result.programs[0]

    assert neighbour("ecc").slowdown == pytest.approx(1, abs=0.05)
    assert neighbour("sequestered").slowdown > 1.15


def test_regions_begin_together_and_a_program_may_have_fewer(simulate, guest):
    result = simulate(STORES.split()[0], "ops=2000", "reps=3", "--mix", str(guest("tenant"))).result
    first, *rest = (region.instructions for region in result.regions)
    assert (len(rest), rest[0] == pytest.approx(rest[1], abs=20)) == (2, True)
    assert first - rest[0] == pytest.approx(result.programs[1].instructions, abs=20)
    assert result.programs[1].instructions > 20000 * 4


def test_skipping_and_bounds_count_each_copys_own_instructions(simulate, guest):
    words = ("--copies=2", "--skip-insts=20000", "--max-insts=30000", "--", guest("tenant"))
    result = simulate(*words).result
    assert result.ending.cause == "max-insts"
    assert result.instructions == pytest.approx(60000, abs=50)


@pytest.mark.parametrize("is_file", [True, False])
def test_every_copy_reads_all_of_the_input(simulate, guest, tmp_path, is_file):
    (tmp_path / "in").write_text("x" * 100)
    with (tmp_path / "in").open() as file:
        source = {"stdin": file} if is_file else {"input": "x" * 100}
        one = simulate("--", guest("tenant"), "count", status=100, input="x" * 100).result
        made = simulate("--copies=3", "--", guest("tenant"), "count", status=100, **source)
    assert made.stdout == "here\n"
    assert made.result.instructions == pytest.approx(3 * one.instructions, abs=150)


def test_each_copy_has_its_own_working_folder(simulate, guest, tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner/marker").touch()
    assert simulate("--copies=2", "--", guest("tenant"), "enter", cwd=tmp_path).result.exit == 0


def test_a_fault_ends_its_own_process_and_fails_the_run(simulate, guest):
    made = simulate(*STORES.split(), "--mix", f"{guest('tenant')} overflow", status=139)
    assert "synchronous tag check fault" in made.stderr
    assert made.result.programs[0].counters["checked_stores"] > 3900


def test_a_copys_threads_take_turns_on_its_core(simulate, guest):
    one, two = (simulate(f"--copies={n}", "--", guest("tenant"), "thread").result for n in (1, 2))
    assert two.instructions == pytest.approx(2 * one.instructions, rel=0.01)


@pytest.mark.engine("quick")
@thorough
def test_all_of_ampereones_cores_saturate_its_channels(measure):
    result = measure("--machine=ampereone --copies=all random-read size=8MiB ops=1500")
    assert (result.programs[0].copies, result.warnings) == (192, [])
    peak = 16 * 64 / 3.632
    assert 0.6 * peak < result.dram_gb_per_second < peak


@pytest.mark.engine("quick")
@pytest.mark.parametrize(
    "neighbour", ["", pytest.param("sequential size=1MiB ops=2500000 --copies 2", marks=thorough)]
)
def test_a_sampled_run_estimates_the_whole_one(simulate, neighbour):
    words = f"{SMALL} --tagstore=sequestered --copies=3 random-write size=1MiB".split()
    words += ["ops=200000", "--mix", neighbour] if neighbour else ["ops=800000"]
    whole, sampled = (simulate(*words, *more).result for more in ([], ["--sample"]))
    assert sampled.sampling.timed_instructions < 0.6 * sampled.instructions
    for estimate, truth in zip(sampled.programs, whole.programs, strict=True):
        assert estimate.cycles == pytest.approx(truth.cycles, rel=0.1)
    for name in ("data_dram_reads", "tag_dram_reads"):
        assert sampled.counters[name] == pytest.approx(whole.counters[name], rel=0.12)


@pytest.mark.engine("quick")
def test_a_sweep_varies_the_copies_and_turns_a_whole_mix_off_for_its_baseline():
    mix = f"{STORES} --mte sync --copies 1"
    with pytest.warns(mtesim.ResultWarning, match="chip has 1 of the kind|ran beside only"):
        rows = mtesim.sweep(STORES, {"copies": [1, 2]}, mte="off", mix=mix, engine="quick")
    points = rows[rows.role == "point"]
    assert list(points.program_1_slowdown) == pytest.approx([1, 1], abs=0.05)
    assert points.program_2_slowdown.min() > 5
    assert list(points.tag_memory_percent) == [3.125, 3.125]


@pytest.mark.engine("quick")
def test_an_interrupt_stops_the_timing_of_a_recording(tmp_path):
    words = f"run --engine=quick --out={tmp_path} --copies=64 store-loop ops=5000000".split()
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-m", "mtesim", *words], text=True, **pipes) as process:
        assert any("timing 64 processes" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert (process.returncode, list(tmp_path.glob("recording-*"))) == (130, [])
