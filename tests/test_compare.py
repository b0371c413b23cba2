"""compare: matching, scores, the report and the exit status."""

import json
import shutil
import subprocess
import sys

import pytest

from mtesim.util.errors import UsageError
from mtesim.util.paths import ROOT
from mtesim.validation import compare, measurements, plot, points, scoring

SCRIPT = ROOT / "validation" / "compare.py"
NO_BASELINE = {"workload": "tag-rate", "params": "op=stg"}


def row(value, mte="sync", metric="slowdown", n=1, **columns):
    point = {"machine": "chip", "workload": "loop", "params": f"n={n}"}
    return point | {"mte": mte, "metric": metric, "value": value} | columns


def ns(value, mte, **columns):
    return row(value, mte, "ns_per_op", **columns)


def cycles(value, mte, **columns):
    return row(value, mte, "cycles_per_op", **columns)


@pytest.fixture
def files(tmp_path):
    def write(model, hardware):
        measurements.write(tmp_path / "model.csv", model)
        measurements.write(tmp_path / "hardware.csv", hardware)
        return [tmp_path / "model.csv", tmp_path / "hardware.csv"]

    return write


@pytest.fixture
def score(files):
    def score_rows(model, hardware):
        return scoring.score(
            *(points.reduce(measurements.read([f])) for f in files(model, hardware))
        )

    return score_rows


@pytest.fixture
def main(files):
    return lambda model, hardware, *options: compare.main(
        [*map(str, files(model, hardware)), *options]
    )


def test_scores_by_hand(score):
    held = score(
        [row(2.2, n=1), row(1.0, n=2), row(1.6, n=3)],
        [row(2.0, n=1, spread_high=2.5), row(4.0, n=2, spread_low=2.0), row(1.0, n=3)],
    ).holdout
    assert held.mean_abs_error_pct == pytest.approx((10 + 75 + 60) / 3)
    assert held.median_abs_error_pct == pytest.approx(60)
    assert held.worst_abs_error_pct == pytest.approx(75)
    assert held.spread_mean_abs_error_pct == pytest.approx((0 + 50 + 60) / 3)
    assert held.mte_is_free_mean_abs_error_pct == pytest.approx((50 + 75 + 0) / 3)
    assert (held.cliffs_found, held.cliffs_missed, held.cliffs_invented) == (1, 1, 1)


def test_repeats_are_reduced_by_median_and_units_convert(score):
    held = score(
        [cycles(22, "off", ghz=2), cycles(66, "sync", ghz=2)],
        [ns(v, "off") for v in (10, 9, 500)] + [ns(v, "sync") for v in (20, 1, 21)],
    ).holdout
    assert held.baseline_mean_abs_error_pct == pytest.approx(10)
    assert held.mean_abs_error_pct == pytest.approx(50)


def test_without_a_clock_slowdowns_compare_and_baselines_do_not(score):
    result = score([cycles(1, "off"), cycles(2, "sync")], [ns(5, "off"), ns(10, "sync")])
    assert (result.holdout.mean_abs_error_pct, result.holdout.baselines) == (0, 0)
    assert "no ghz" in result.unmatched[0].why


def test_each_source_meets_the_run_at_its_own_clock(score):
    model = [cycles(10, "off", ghz=2), cycles(20, "sync", ghz=2)]
    model += [cycles(12, "off", ghz=3), cycles(36, "sync", ghz=3)]
    hardware = [ns(5, "off", ghz=2, source="a"), ns(10, "sync", ghz=2, source="a")]
    hardware += [ns(4, "off", ghz=3, source="b"), row(3, ghz=3, source="b")]
    result = score(model, hardware)
    assert [pair.error_pct for pair in result.pairs] == [0, 0, 0, 0]


def test_a_workload_with_no_baseline_is_compared_by_its_times(score):
    model = [cycles(22, "sync", ghz=2, **NO_BASELINE), cycles(1, "off", ghz=2, **NO_BASELINE)]
    result = score(model, [ns(10, "sync", **NO_BASELINE)])
    assert [(pair.predicted, pair.is_slowdown) for pair in result.pairs] == [(11, False)]
    assert (result.holdout.slowdowns, result.holdout.baselines) == (0, 1)
    assert result.holdout.baseline_mean_abs_error_pct == pytest.approx(10)


def test_a_time_is_never_compared_with_a_slowdown(score):
    result = score([row(1), ns(2, "sync", ghz=2, **NO_BASELINE)], [row(1), row(2, **NO_BASELINE)])
    assert [item.why for item in result.unmatched] == ["a time cannot be compared with a slowdown"]


def test_each_compiler_has_its_own_repeats_and_baseline(score):
    hardware = [ns(1, "off", compiler="gcc"), ns(4, "off", compiler="Clang")]
    hardware += [ns(2, "sync", compiler="GCC"), ns(12, "sync", compiler="clang")]
    pairs = score([row(1)], hardware).pairs
    assert {p.reference.compiler: p.reference.value for p in pairs} == {"gcc": 2, "clang": 3}


@pytest.mark.parametrize(
    ("compiler", "ghz", "predicted"),
    [("clang", 2, 5), ("gcc", 2.9, 3), ("gcc", 1, 2), ("", 2, 2), ("icc", None, 3)],
)
def test_the_compiler_counts_before_the_clock(score, compiler, ghz, predicted):
    model = [row(5, compiler="clang", ghz=3), *(row(n, compiler="gcc", ghz=n) for n in (3, 2))]
    (pair,) = score(model, [row(1, compiler=compiler, ghz=ghz)]).pairs
    assert pair.predicted == predicted


def test_sources_that_measured_the_same_experiment_are_separate_points(score):
    hardware = [ns(1, "off", source="a"), ns(2, "sync", source="A")]
    hardware += [ns(2, "off", source="b"), ns(8, "sync", source="b"), row(8, source="c")]
    pairs = score([row(4)], hardware).pairs
    assert {p.reference.source: p.error_pct for p in pairs} == {"a": 100, "b": 0, "c": -50}


def test_what_ifs_times_sources_are_bounded(score, monkeypatch):
    monkeypatch.setattr(scoring, "_MAX_EXTRA_PAIRS", 10)
    with pytest.raises(UsageError, match="fewer variants"):
        score([row(1, variant=c) for c in "abcdef"], [row(1, source=c) for c in "abcdef"])


def test_only_holdout_points_make_the_headline(score):
    result = score(
        [row(1.1, n=1), row(1.2, n=2), row(9, n=3), row(9, n=1, variant="faster")],
        [row(1, n=1), row(1, n=2, role="fit"), row(1, n=3, role="suspect")],
    )
    assert result.holdout.mean_abs_error_pct == pytest.approx(10)
    assert result.fit.mean_abs_error_pct == pytest.approx(20)
    assert sorted(p.role for p in result.pairs) == ["fit", "holdout", "suspect", "what-if"]


def test_a_slowdown_over_a_suspect_baseline_is_suspect(score):
    result = score([row(2)], [ns(1, "off", role="suspect"), ns(2, "sync")])
    assert [pair.role for pair in result.pairs] == ["suspect"]


def test_a_what_if_uses_its_own_baseline_or_else_the_plain_one(score):
    model = [ns(1, "off"), ns(6, "sync", variant="a"), ns(2, "off", variant="b")]
    result = score([*model, ns(6, "sync", variant="b")], [row(1)])
    assert {pair.model.variant: pair.predicted for pair in result.pairs} == {"a": 6, "b": 3}


@pytest.mark.parametrize(
    ("model", "hardware", "message"),
    [
        ([row(1, n=1)], [row(1, n=2)], "no comparable point"),
        ([row(1)], [ns(2, "sync")], r"hardware\.csv:2: .*none for mte=off"),
        ([row(1)], [ns(2, "sync", workload="store-loop")], r"csv:2: .*none for mte=off"),
        ([row(1)], [ns(1, "off", variant="a"), ns(2, "sync")], "none for mte=off"),
        ([row(1)], [ns(1, "off", engine="qemu"), ns(2, "sync")], "none for mte=off"),
        ([row(1)], [ns(1, "off"), cycles(2, "sync")], "add a ghz column"),
        ([row(1)], [row(2, "off")], "can only be 1"),
        ([row(1)], [ns(1, "off", source="a"), ns(2, "off", source="b"), ns(2, "sync")], "could be"),
        ([row(1, engine="gem5"), row(2, engine="quick")], [row(1)], "one set of simulated"),
    ],
)
def test_what_cannot_be_compared_is_refused(score, model, hardware, message):
    with pytest.raises(UsageError, match=message):
        score(model, hardware)


@pytest.mark.parametrize(("limit", "status"), [("10", 0), ("9.9%", 1)])
def test_the_limit_sets_the_exit_status(main, tmp_path, capsys, limit, status):
    assert main([row(2.2), row(1, n=7)], [row(2), row(1, n=8)], "--max-error", limit) == status
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert (summary["format"], summary["passed"]) == (1, status == 0)
    assert summary["mean_abs_error_pct"] == pytest.approx(10)
    for text in (capsys.readouterr().out, (tmp_path / "report.html").read_text()):
        for expected in ("2.20x", "2.00x", "+10.0%", "n=7", "not measured", "n=8", "not simulated"):
            assert expected in text
        assert ("FAIL" if status else "PASS") in text


def test_a_limit_with_nothing_to_check_is_never_a_pass(main, tmp_path, capsys):
    assert main([row(1, variant="faster")], [row(1)], "--max-error", "50") == 2
    assert "no hold-out slowdown" in capsys.readouterr().err
    assert json.loads((tmp_path / "summary.json").read_text())["mean_abs_error_pct"] is None


@pytest.mark.parametrize("limit", ["nan", "-1", "ten"])
def test_the_limit_must_be_a_percentage(main, limit):
    with pytest.raises(SystemExit, match="2"):
        main([row(1)], [row(1)], f"--max-error={limit}")


def test_an_unusable_output_folder_is_bad_input(main, tmp_path, capsys):
    assert main([row(1)], [row(1)], "--out", str(tmp_path / "model.csv")) == 2
    assert "cannot write" in capsys.readouterr().err


def test_an_emulator_is_never_called_silicon(main, tmp_path, capsys):
    assert main([row(1)], [row(1, engine="QEMU")]) == 0
    for text in (capsys.readouterr().out, (tmp_path / "report.html").read_text()):
        assert "from qemu are not silicon" in text
        assert text.count("silicon") == 1
    assert not json.loads((tmp_path / "summary.json").read_text())["reference_is_silicon"]


def test_names_are_shown_as_typed(main, score, tmp_path, capsys):
    name = r"_<b>[/x]$\bad{$"
    rows = [row(1, machine=name, source=name)]
    assert main(rows, rows) == 0
    assert name in capsys.readouterr().out
    page = (tmp_path / "report.html").read_text()
    assert "<b>" not in page
    assert "&lt;b&gt;" in page
    assert page.count("src=") == page.count('src="data:image/png') == 1
    (legend,) = plot.scatter(score(rows, rows)).legends
    assert legend.get_texts()[0].get_text() == name


def test_the_script_runs_from_any_folder(files, tmp_path):
    files([row(3)], [row(2)])
    command = [sys.executable, SCRIPT, "model.csv", "hardware.csv", "--out", "o", "--max-error=5"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 1
    assert json.loads((tmp_path / "o/summary.json").read_text())["mean_abs_error_pct"] == 50


def test_without_its_packages_the_script_hands_over_to_the_launcher(tmp_path):
    for folder in ("validation", "scripts"):
        (tmp_path / folder).mkdir()
    script = shutil.copy(SCRIPT, tmp_path / "validation")
    launcher = tmp_path / "scripts/mtesim"
    launcher.write_text('#!/bin/sh\necho "$@"\n')
    launcher.chmod(0o755)
    result = subprocess.run([sys.executable, "-S", script, "a.csv", "b.csv"], capture_output=True)
    assert result.stdout == b"compare a.csv b.csv\n"
