"""A chip's memory system is shared by its cores: in machine files, and in calibration."""

import subprocess
import sys

import numpy as np
import pytest
from tiers import thorough

from mtesim import cli
from mtesim.batch import Batch
from mtesim.calibration import cores, cross_validation, parameters
from mtesim.engines import selection
from mtesim.spec import machines
from mtesim.spec.machine_keys import KEYS, is_of_chip
from mtesim.util.errors import UsageError
from mtesim.util.paths import HARDWARE
from mtesim.validation import simulate

SMALL_CHIP = """format = 2
l3 = { kib = 64, ways = 16, latency_ns = 10 }
dram = { standard = "lpddr5-6400", channels = 4, latency_ns = %d }
tagstore.kind = "sequestered"
"""
CORE = 'format = 2\nextends = "%s"\nchip = "./soc.toml"\nl2.kib = 64\nstore_check.cycles = %d\n'


@pytest.fixture
def load(tmp_path):
    def write_and_load(text):
        (tmp_path / "mine.toml").write_text(text)
        return machines.load(str(tmp_path / "mine.toml"))

    return write_and_load


def test_the_bundled_cores_of_a_chip_have_one_memory_system():
    chips = {next(iter(c.machines.values())).chip: c for c in cores.by_chip(machines.names())}
    assert sorted(chips) == machines.chip_names()
    assert list(chips["tensor-g3"].machines) == ["pixel8-a510", "pixel8-a715", "pixel8-x3"]


def test_a_chip_replaces_the_inherited_memory_system_and_no_more(load):
    machine = load('format = 2\nextends = "pixel8-x3"\nchip = "ampereone"\ntagstore.cache_kib = 8')
    core, chip = machines.load("pixel8-x3"), machines.load("ampereone")
    expected = {key: (chip if is_of_chip(key) else core)[key] for key in KEYS}
    assert {key: machine[key] for key in KEYS} == expected | {"tagstore.cache_kib": 8}


@pytest.mark.parametrize(
    ("chip", "text", "cause"),
    [
        ("tensor-g5", "", "tensor-g4"),
        ("soc.toml", "core.ghz = 2", "core.ghz belongs to a core"),
        ("soc.toml", 'chip = "soc.toml"', "extends itself"),
        ("soc.toml", "l3.kib = 1024", "has no l3.latency_ns"),
        ("absent.toml", "", "cannot read"),
    ],
)
def test_a_bad_chip_is_refused(load, tmp_path, chip, text, cause):
    (tmp_path / "soc.toml").write_text(text)
    with pytest.raises(UsageError, match=cause):
        load(f'format = 2\nextends = "pixel8-x3"\nchip = "{chip}"')


@pytest.mark.parametrize("votes", ["2130", "2130:0", "fast:slow", "1:2:3"])
def test_votes_are_pairs_of_clocks(votes):
    machine = machines.load("pixel8-x3")
    assert machine.override({"governor.votes": "20:2, 3:1"})["governor.votes"] == ["3:1", "20:2"]
    with pytest.raises(UsageError, match="pairs of MHz"):
        machine.override({"governor.votes": votes})


@pytest.mark.parametrize("header", ["", "format = 1\n"])
def test_the_times_in_a_file_of_format_1_are_those_that_its_core_sees(load, header):
    text = 'extends = "pixel8-a510"\ndram.latency_ns = 360\nl3.latency_ns = 20'
    old, new = load(header + text), load(f"format = 2\n{text}")
    assert (old["dram.latency_ns"], old["governor.votes"], old["l3.latency_cycles"]) == (360, [], 0)
    assert old["tagstore.lookup_ns"] == round(new["tagstore.lookup_ns"] * 3744 / 1352)
    assert new["governor.votes"] == load(header + 'extends = "pixel8-a510"')["governor.votes"] != []


def test_a_file_of_format_1_has_one_last_cache_and_one_rate_of_dc_gva(load):
    text = 'extends = "pixel8-x3"\nl3.kib = 6144\ntag_ops.dc_gva_rate = 0.01'
    keys = ("l3.near_ways", "tag_ops.dc_new_line_rate")
    assert [load(text)[key] for key in keys] == [0, 0]
    assert all(load(f"format = 2\n{text}")[key] for key in keys)


@pytest.mark.parametrize("name", machines.names())
@pytest.mark.parametrize(("kib", "entries"), [(4096, 1024), (6144, 1280), (96, 1536)])
def test_the_ways_follow_a_size_unless_both_are_given(name, kib, entries):
    machine = machines.load(name).override({"l3.kib": kib, "tlb.l2_entries": entries})
    assert machine["l3.ways"] == (16 if kib == 4096 else 12)
    assert (entries // machine["tlb.l2_ways"]).bit_count() == 1
    with pytest.raises(UsageError, match="power of two"):
        machine.override({"l3.kib": kib, "l3.ways": 14})


def write_chip(folder, latency_ns, check_cycles):
    folder.mkdir()
    (folder / "soc.toml").write_text(SMALL_CHIP % latency_ns)
    for name, parent, cycles in zip(
        ("big", "next"), ("pixel8-x3", "pixel9-x4"), check_cycles, strict=True
    ):
        (folder / f"{name}.toml").write_text(CORE % (parent, cycles))
    return [str(folder / f"{name}.toml") for name in ("big", "next")]


@thorough
def test_cores_are_fitted_together_and_cross_validated(tmp_path):
    experiments = (
        "pointer-chase form=nodes size=512KiB",
        "store-loop adds=0",
        "sequential access=write size=16KiB",
    )
    points = [
        simulate.Point(file, *text.split(" ", 1), 2.4, mte, "gcc")
        for file in write_chip(tmp_path / "truth", 150, (9, 12))
        for text in experiments
        for mte in ("off", "sync")
    ]
    runs = {point.name: point.run() for point in points}
    simulate.record(Batch(selection.ready("quick"), runs, tmp_path, 2), points, tmp_path / "a.csv")

    (tmp_path / "out").mkdir()
    command = [sys.executable, "-m", "mtesim", "calibrate", "a.csv", "--out=out", "--no-gem5"]
    command += [f"--machine={file}" for file in write_chip(tmp_path / "start", 100, (7, 7))]
    command += ["--key=dram.latency_ns", "--key=store_check.cycles", "--cross-validate"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

    [chip] = cores.by_chip([str(tmp_path / "out" / f"{name}.toml") for name in ("big", "next")])
    found = [
        chip[key] for key in ("dram.latency_ns", *(f"{n}/store_check.cycles" for n in chip.files))
    ]
    assert found == pytest.approx([150, 9, 12], rel=0.04)
    everything = done.stdout.partition("cross-validated slowdowns")[2].partition("all")[2].split()
    assert (everything[0], float(everything[1].strip("%")) < 3) == ("6", True)


def test_cores_of_different_chips_are_not_fitted_together(tmp_path, capsys):
    words = ["calibrate", str(HARDWARE), "--machine=pixel8-x3", "--machine=ampereone"]
    assert cli.main([*words, f"--out={tmp_path}"]) == 2
    assert "not cores of one chip" in capsys.readouterr().err


def test_a_refit_knows_nothing_of_the_points_that_it_leaves_out():
    machine = machines.load("pixel8-x3").override({"dram.latency_ns": 100})
    ranges = [parameters.Range("dram.latency_ns", 10.0, 500.0)]
    linear = cross_validation.Linearised(machine, ranges, np.log([1 / 1.2, 1.5]), np.ones((2, 1)))
    first, second, none = (
        linear.refit(np.array(kept))["dram.latency_ns"]
        for kept in ([True, False], [False, True], [False, False])
    )
    assert [first, second, none] == pytest.approx([120, 100 / 1.5, 100], rel=0.01)
