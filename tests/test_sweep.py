"""Sweeps in the quick engine."""

import csv
import json
import signal
import subprocess
import sys

import pytest
from tiers import THOROUGH

import mtesim
from mtesim import cli
from mtesim.sweeps import points, study
from mtesim.util.errors import UsageError
from mtesim.util.paths import BUILD

GUESTS = BUILD / "tests" / "guests"
SHORT = ["--engine=quick", "store-loop", "ops=2000"]
STUDY = """
format = 1
title = "<i>Checks</i>"
engine = "quick"
[run]
workload = "store-loop"
ops = 2000
[vary]
design = [
    { name = "as built" },
    { name = "=SUM(A1)", store_check.in_flight = 0 },
]
[baseline]
design = "as built"
[[published]]
source = "<i>A paper</i>"
design = { "as built" = 7.25 }
"""


def sweep(out, *words):
    status = cli.main(["sweep", f"--out={out}", *map(str, words)])
    with (out / "results.csv").open() as file:
        return status, list(csv.DictReader(file))


def made(out):
    return {path: path.stat().st_mtime_ns for path in out.rglob("inputs.sha256")}


def test_each_point_has_its_baseline_its_slowdown_and_every_counter(tmp_path):
    words = [*SHORT, "--vary=store_check.in_flight=1,0", "--vary=mte=sync,async"]
    status, rows = sweep(tmp_path, *words)
    slowdowns = {(r["store_check.in_flight"], r["mte"]): float(r["slowdown"]) for r in rows}
    assert (status, len(rows)) == (0, 6)
    assert slowdowns.pop(("1", "sync")) > 5
    assert list(slowdowns.values()) == pytest.approx([1] * 5, abs=0.05)
    for row in rows:
        region = json.loads((tmp_path / row["folder"] / "result.json").read_text())["regions"][0]
        assert int(row["cycles"]) == region["cycles"]
        assert {name: int(row[name]) for name in region["counters"]} == region["counters"]
    assert "4 of 4 points have a slowdown" in (tmp_path / "report.html").read_text()

    before = made(tmp_path)
    assert len(sweep(tmp_path, *SHORT, "--vary=store_check.in_flight=1,2")[1]) == 4
    assert len(made(tmp_path).items() - before.items()) == 2


def test_a_study_shares_a_named_baseline_and_its_text_stays_text(tmp_path):
    (tmp_path / "mine.toml").write_text(STUDY, encoding="utf-8-sig")
    _, rows = sweep(tmp_path / "out", tmp_path / "mine.toml")
    assert [(row["design"], row["mte"]) for row in rows] == [
        ("as built", "off"),
        ("as built", "sync"),
        ("'=SUM(A1)", "sync"),
    ]
    assert [row["published_slowdown"] for row in rows] == ["", "7.25", ""]
    assert "7.25x" in (tmp_path / "out" / "report.html").read_text()
    assert "<i>" not in (tmp_path / "out" / "report.html").read_text()
    assert list(mtesim.read_sweep(tmp_path / "out").design)[-1] == "=SUM(A1)"
    _, rows = sweep(tmp_path / "out", tmp_path / "mine.toml", "--vary=design==SUM(A1)")
    assert [row["design"] for row in rows] == ["as built", "'=SUM(A1)"]


def test_failed_points_are_reported_and_the_rest_go_on(tmp_path, capsys):
    grid = ["--vary=machine=ampereone,pixel8-x3", "--vary=mte=sync,async"]
    status, rows = sweep(tmp_path, *SHORT, *grid)
    (failed,) = [row for row in rows if row["status"] != "ok"]
    assert (status, failed["machine"], failed["slowdown"]) == (1, "ampereone", "")
    assert "has no async mode" in failed["error"]
    assert "1 of 4 points failed" in capsys.readouterr().err
    assert "has no async mode" in (tmp_path / "report.html").read_text()

    _, rows = sweep(tmp_path, *SHORT, "--vary=ops=100,1000000000000", "--time-limit=3")
    assert [row["status"] for row in rows] == ["ok", "ok", "failed", "failed"]
    assert "time limit of 3 s" in rows[-1]["error"]


def test_a_program_that_dies_fails_with_its_cause(tmp_path):
    command = ["--", GUESTS / "ordinary", "use-after-free"]
    _, (off, sync) = sweep(tmp_path, "--engine=quick", "--vary=mte=sync", *command)
    assert (off["status"], sync["status"]) == ("ok", "failed")
    assert "synchronous tag check fault" in sync["error"]


def test_a_program_that_tags_itself_is_held_against_no_timing(tmp_path):
    _, rows = sweep(tmp_path, "--engine=quick", "--vary=mte=off", "--", GUESTS / "loops", "pair")
    assert [(row["baseline"], float(row["slowdown"]) > 3) for row in rows] == [("timing-off", True)]


def test_a_changed_input_is_simulated_again(tmp_path):
    words = ["--engine=quick", "--vary=mte=off", f"--stdin={tmp_path / 'in'}"]
    for text in ("first", "second"):
        (tmp_path / "in").write_text(text)
        _, (row,) = sweep(tmp_path, *words, "--", GUESTS / "ordinary", "cat")
        assert text in (tmp_path / row["folder"] / "log.txt").read_text()


def test_one_that_is_killed_and_restarted_ends_as_one_left_alone(tmp_path):
    adds = 100 if THOROUGH else 10
    words = [*SHORT, "--vary=mte=sync,async", f"--vary=adds={','.join(map(str, range(adds)))}"]
    command = [sys.executable, "-m", "mtesim", "sweep", *words, f"--out={tmp_path / 'killed'}"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith(f"[{adds // 2}/"))
        process.send_signal(signal.SIGKILL)
    kept = made(tmp_path / "killed")
    assert 0 < len(kept) < 3 * adds
    assert sweep(tmp_path / "killed", *words) == sweep(tmp_path / "alone", *words)
    assert len(made(tmp_path / "killed").items() & kept.items()) >= adds // 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("store-loop", "give --vary"),
        ("store-loop --vary=store_check.in_fligt=1", "did you mean 'store_check.in_flight'"),
        ("store-loop --vary=add=1", "did you mean 'adds'"),
        ("store-loop --vary=l1d.ways=4,many", "whole number"),
        ("store-loop --vary=adds=1,,2", "none of them empty"),
        ("store-loop --vary=adds=1,1", "twice"),
        ("store-loop --vary=adds=1 --vary=adds=2", "given twice"),
        ("store-loop --vary=adds=1 --time-limit=0", "above 0"),
        ("store-loop --vary=adds=1 --stdin=absent", "not a file"),
        ("store-loop --vary=adds=1 --engine=gem5 --confirm", "needs --engine quick"),
        ("absent.toml", "cannot read the study"),
        ("mine.toml --mte=async", "change it with --vary"),
        ("mine.toml --vary=design=as-built", "did you mean 'as built'"),
    ],
)
def test_a_mistake_is_refused_before_anything_runs(words, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.toml").write_text(STUDY)
    assert cli.main(["sweep", *words.split()]) == 2
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["mine.toml"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format = 2", "format 2"),
        ("[varied]", "did you mean 'vary'"),
        ("vary = 3", "must be a table"),
        ("[vary]\nadds = 3", "needs a list"),
        ("[vary]\ndesign = [{ adds = 1 }]", "needs a name"),
        ("[vary]\nseed = [1]\n[confirm]\nseed = [2]", "unknown seed in confirm"),
        ("published = 1\n[run]", "list of tables"),
        ("[vary]\nseed = [1]\n[[published]]\nseed = { 1 = 2 }", "needs a source"),
        ("[vary]\nseed = [1]\n[[published]]\nsource = 'x'\nseed = { 2 = 2 }", "seed in published"),
        ("[vary]\nseed = [1]\n[[published]]\nsource = 'x'\nseed = { 1 = nan }", "above 0"),
        ("", "needs a .run. or"),
        ("engine = 'fast'\n[run]", "unknown engine"),
        ("title = ", "not valid TOML"),
    ],
)
def test_a_bad_study_is_refused_with_its_name(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(UsageError, match=f"bad.toml.*{message}"):
        study.load(str(tmp_path / "bad.toml"))


def test_a_studys_files_are_found_beside_it(tmp_path):
    (tmp_path / "chip.toml").write_text('extends = "ampereone"')
    (tmp_path / "s.toml").write_text('[[vary]]\nmachine = ["chip.toml"]\n[[vary]]\nseed = [2]')
    listed = [p.task.run for p in points.of(study.load(str(tmp_path / "s.toml"))) if not p.is_added]
    assert [(run.machine().name, run.seed) for run in listed] == [("chip", 1), ("pixel8-x3", 2)]


def test_the_programs_of_a_studys_mix_are_found_beside_it(tmp_path):
    mix = ["./a in.txt", "--sysroot root --mte off -- b --sysroot x", "--sysroot=/ -- /c", "gemm"]
    (tmp_path / "s.toml").write_text(f"[run]\nmix = {mix}\n[[vary]]\nseed = [2]")
    assert study.load(str(tmp_path / "s.toml")).fixed["mix"] == [
        f"-- {tmp_path}/a in.txt",
        f"--sysroot {tmp_path}/root --mte off -- {tmp_path}/b --sysroot x",
        "--sysroot=/ -- /c",
        "gemm",
    ]


def test_a_later_table_may_name_an_earlier_ones_settings(tmp_path):
    tables = '[[vary]]\nx = [{ name = "a", seed = 5 }]\n[[vary]]\nx = ["a"]\nmte = ["async"]'
    (tmp_path / "s.toml").write_text(tables)
    listed = [p.task.run for p in points.of(study.load(str(tmp_path / "s.toml"))) if not p.is_added]
    assert [(run.mte, run.seed) for run in listed] == [("sync", 5), ("async", 5)]


@pytest.mark.parametrize("name", study.names())
def test_every_point_of_a_bundled_study_can_run(name):
    found = study.load(name)
    assert [point.refusal for point in points.of(found) if point.refusal] == []
    assert found.confirm or "kernel" in found.fixed  # Most of those are too long for gem5.
