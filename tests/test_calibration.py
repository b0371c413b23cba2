"""Calibration, against measurements that were simulated on a machine whose values we know."""

import re
import subprocess
import sys

import pandas as pd
import pytest

from mtesim import cli
from mtesim.batch import Batch
from mtesim.calibration import parameters, targets
from mtesim.engines import selection
from mtesim.spec import machines
from mtesim.util.paths import HARDWARE
from mtesim.validation import measurements, simulate

TRUTH = """extends = "pixel8-a715"
[store_check]
in_flight = 1
cycles = 17
[l2]
latency_cycles = 19
"""
KEYS = ("store_check.in_flight", "store_check.cycles", "l2.latency_cycles", "dram.latency_ns")
EXPERIMENTS = {
    "store-loop adds=0 barrier=none page=tagged": "fit",
    "pointer-chase form=nodes size=112KiB": "fit",
    "store-loop adds=4 barrier=none page=tagged": "holdout",
}


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chip")
    (folder / "newchip.toml").write_text(TRUTH)
    points = [
        simulate.Point(str(folder / "newchip.toml"), *text.split(" ", 1), 2.0, mte, "gcc")
        for text in EXPERIMENTS
        for mte in ("off", "sync")
    ]
    batch = Batch(
        selection.ready("quick"), {point.name: point.run() for point in points}, folder, 1
    )
    simulate.record(batch, points, folder / "rows.csv")
    table = pd.read_csv(folder / "rows.csv")
    return table.assign(role=(table.workload + " " + table.params).map(EXPERIMENTS))


def calibrate(table, folder, *words):
    table.to_csv(folder / "hardware.csv", index=False)
    command = [sys.executable, "-m", "mtesim", "calibrate", folder / "hardware.csv", "--no-gem5"]
    command += ["--machine=pixel8-a715", "--work", folder / "work", "--out", folder / "new.toml"]
    done = subprocess.run(
        [*command, *(f"--key={key}" for key in KEYS), *words], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done, machines.load(str(folder / "new.toml"))


@pytest.fixture(scope="module")
def first(measured, tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    return folder, *calibrate(measured, folder)


def test_it_recovers_known_values(first):
    _, _, machine = first
    assert machine["store_check.in_flight"] == 1
    assert machine["store_check.cycles"] == pytest.approx(17, rel=0.03)
    assert machine["l2.latency_cycles"] == 19
    assert machine["core.ghz"] == 2.0
    setting = machine.settings["store_check.cycles"]
    assert (setting.basis, "not silicon" in setting.source) == ("fitted", True)


def test_it_names_what_the_data_cannot_determine_and_leaves_it(first):
    _, done, machine = first
    (line,) = [line for line in done.stdout.splitlines() if "no point depends on it" in line]
    assert line.startswith("dram.latency_ns")
    assert (
        machine.settings["dram.latency_ns"]
        == machines.load("pixel8-a715").settings["dram.latency_ns"]
    )


def test_it_gives_the_error_before_and_after(first):
    (line,) = [line for line in first[1].stdout.splitlines() if "holdout slowdowns" in line]
    before, after = (float(word.strip("%")) for word in line.split()[-2:])
    assert (before > 50, after < 3) == (True, True)


def test_it_shows_its_progress(first):
    steps = re.findall(
        r"\[step (\d+) of at most (\d+)\] ([^;\n]+)(?:; loss so far (\S+),)?", first[1].stderr
    )
    numbers, limits, stages, losses = zip(*steps, strict=True)
    assert list(map(int, numbers)) == list(range(1, len(steps) + 1))
    assert list(map(int, limits)) == sorted(map(int, limits), reverse=True)
    assert limits[-1] == numbers[-1]
    assert {"choosing store_check.in_flight", "following the slopes"} < set(stages)
    assert list(map(float, losses[1:])) == sorted(map(float, losses[1:]), reverse=True)
    assert float(losses[-1]) < float(losses[1]) / 10


def test_it_recovers_a_rate_that_starts_with_no_limit(tmp_path):
    assert machines.load("ampereone")["store_check.rate"] == 0
    truth, rows, new = (str(tmp_path / name) for name in ("chip.toml", "rows.csv", "new.toml"))
    (tmp_path / "chip.toml").write_text('extends = "ampereone"\nstore_check.rate = 0.15\n')
    params = "adds=0 barrier=none page=tagged"
    points = [simulate.Point(truth, "store-loop", params, 2.0, m, "gcc") for m in ("off", "sync")]
    batch = Batch(selection.ready("quick"), {p.name: p.run() for p in points}, tmp_path, 1)
    simulate.record(batch, points, tmp_path / "rows.csv")
    words = ["--machine=ampereone", "--key=store_check.rate", "--no-gem5", "--jobs=1"]
    assert cli.main(["calibrate", rows, *words, f"--work={tmp_path}", f"--out={new}"]) == 0
    assert machines.load(new)["store_check.rate"] == pytest.approx(0.15, rel=0.03)


def test_it_resumes_and_never_sees_the_held_out_points(first, measured):
    folder, _, machine = first
    made = {path: path.stat().st_mtime_ns for path in folder.rglob("result.json")}
    wrong = measured.assign(
        value=measured.value.where((measured.role == "fit") | (measured.mte == "off"), 99)
    )
    assert calibrate(wrong, folder)[1] == machine
    assert {path: path.stat().st_mtime_ns for path in folder.rglob("result.json")} == made


def test_rows_with_no_role_are_split_as_the_bundled_ones(measured, tmp_path):
    measured.drop(columns="role").to_csv(tmp_path / "mine.csv", index=False)
    points = targets.of_chip(measurements.read([tmp_path / "mine.csv"]), "newchip")
    assert {" ".join(point.experiment[1:]): point.role for point in points} == EXPERIMENTS


def test_a_sample_is_seeded_and_has_every_kind_of_cliff():
    table = measurements.read([HARDWARE / "pixel8-x3.csv"])
    points = [point for point in targets.of_chip(table, "pixel8-x3") if point.role == "fit"]
    sample = targets.sample(points, 6, seed=1)
    assert sample == targets.sample(points, 6, seed=1)
    assert sample != targets.sample(points, 6, seed=2)
    assert len({point.experiment for point in sample}) == 6
    assert {"access-rate", "store-loop", "random-write"} < {p.experiment.workload for p in sample}


def test_what_is_known_is_left_alone_unless_the_chip_is_another():
    x3 = machines.load("pixel8-x3")
    same, other = ({p.key for p in parameters.free(x3, [], same_chip=s)} for s in (True, False))
    assert "core.rob_entries" in other - same
    assert "dram.latency_ns" in same


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--machine=pixel8-x3 --key=dram.latency", "did you mean 'dram.latency_ns'"),
        ("--machine=pixel8-x3 --chip=ampere", "did you mean 'ampereone'"),
        ("--machine=pixel9-x4", "choose one with --chip"),
        ("--machine=pixel8-x3 --out=new.csv", "ends in .toml"),
        ("--machine=pixel8-x3 --out=nowhere/new.toml", "no folder"),
        ("--machine=mine.toml --out=./mine.toml", "cannot replace it"),
    ],
)
def test_a_mistake_is_refused_before_anything_runs(words, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.toml").write_text(TRUTH)
    files = [str(HARDWARE / name) for name in ("pixel8-x3.csv", "ampereone.csv")]
    assert cli.main(["calibrate", *files, "--out=new.toml", *words.split()]) == 2
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["mine.toml"]
