"""Folders as HARDWARE arguments: measurement CSVs, and invented files in Dichler's layout."""

import json
from pathlib import Path

import pytest

from mtesim.util.errors import UsageError
from mtesim.validation import compare, dichler, inputs

HEADER = "machine,workload,params,mte,metric,value"
TAGGING = "size;duration;ops;processed\n536870912;{};1;1\n"
FILES = {
    "non_contiguous/load.csv": "len;duration\n64;200000000\n64;400000000\n524288;5000000000\n",
    "non_contiguous/load_mte.csv": "len;duration\n64;600000000\n524288;4000000000\n",
    "parallel_non_contiguous/load.csv": "len;duration;threads\n128;700000000;2\n",
    "parallel_non_contiguous/write_mte.csv": "len;duration;threads\n63;800000000;4\n",
    "cas/run.csv": "cores;duration\n1;1000000000\n3;30000000000\n",
    "cas/run_mte.csv": "cores;duration\n1;1100000000\n3;45000000000\n",
    "contiguous_tagging/store.csv": TAGGING.format(7 << 23),
    "contiguous_tagging/tag_malloc.csv": TAGGING.format(13 << 23),
    "contiguous_tagging/irg.csv": TAGGING.format(1),
    "contiguous/load16.csv": "len;duration;runs\n64;100;1\n",
    "malloc/malloc_free.csv": "size;duration\n16;100\n",
}
CHASE, SHARED, BUFFER = "pointer-chase", "shared-chase", "tag-buffer"
EXPECTED = {
    (CHASE, "form=nodes size=1KiB", "off", 2, "holdout", "dichler-chase"),
    (CHASE, "form=nodes size=1KiB", "off", 4, "holdout", "dichler-chase"),
    (CHASE, "form=nodes size=1KiB", "sync", 6, "holdout", "dichler-chase"),
    (CHASE, "form=nodes size=8MiB", "off", 50, "holdout", "dichler-chase"),
    (CHASE, "form=nodes size=8MiB", "sync", 40, "suspect", "dichler-chase"),
    (SHARED, "access=read size=2KiB threads=2", "off", 7, "holdout", "dichler-shared"),
    (SHARED, "access=write size=1008 threads=4", "sync", 8, "holdout", "dichler-shared"),
    ("cas", "threads=1", "off", 10, "holdout", "dichler-cas"),
    ("cas", "threads=1", "sync", 11, "holdout", "dichler-cas"),
    ("cas", "threads=3", "off", 100, "holdout", "dichler-cas"),
    ("cas", "threads=3", "sync", 150, "suspect", "dichler-cas"),
    (BUFFER, "flush=no method=str size=512MiB tag=zero", "off", 7, "holdout", "dichler-tagging"),
    (
        BUFFER,
        "flush=no method=glibc size=512MiB tag=zero",
        "sync",
        13,
        "holdout",
        "dichler-tagging",
    ),
}


@pytest.fixture
def results(tmp_path, monkeypatch):
    monkeypatch.setattr(dichler, "HARDWARE", tmp_path / "bundled")
    folder = tmp_path / "checkout" / "results"
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def read(*paths):
    return inputs.read(paths, Path("simulated.csv"))


@pytest.mark.parametrize("named", [".", ".."])
def test_each_run_becomes_a_row(results, capsys, named):
    table = read(results / named)
    columns = ["workload", "params", "mte", "value", "role", "source"]
    assert sorted(table[columns].itertuples(index=False, name=None)) == sorted(EXPECTED)
    assert set(zip(table.machine, table.ghz, table.compiler, table.metric, strict=True)) == {
        ("pixel8-a715", 2.367, "clang", "ns_per_op")
    }
    assert ((table.role == "suspect") == (table.reason != "")).all()
    (note,) = capsys.readouterr().err.splitlines()
    for words in ("contiguous (not from", "irg.csv (no source", "malloc (measures"):
        assert words in note


@pytest.mark.parametrize("named", [["."], ["run.csv", "run_mte.csv"]])
def test_one_experiment_may_be_named_from_within(results, monkeypatch, capsys, named):
    monkeypatch.chdir(results / "cas")
    table = read(*map(Path, named))
    assert list(table.value) == [10, 100, 11, 150]
    assert (table.file[3], table.line[3], capsys.readouterr().err) == ("run_mte.csv", 3, "")


def test_a_row_takes_the_role_of_its_bundled_twin(results):
    dichler.HARDWARE.mkdir()
    (dichler.HARDWARE / "a715.csv").write_text(
        f"{HEADER},source,role,reason\n"
        "pixel8-a715,cas,threads=1,sync,slowdown,1,dichler-cas,fit,\n"
        "pixel8-a715,cas,threads=3,sync,slowdown,1,dichler-cas,suspect,our reason\n"
        "pixel8-a715,cas,threads=3,off,ns_per_op,1,another,fit,\n"
    )
    table = read(results / "cas")
    assert list(table.role) == ["holdout", "holdout", "fit", "suspect"]
    assert list(table.reason) == ["", "", "", "our reason"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cores;duration\n1;5\n0;5\n", "run.csv:3: cores '0' is not a positive"),
        ("cores;duration\n1;5\n1\n", "run.csv:3: duration '' is not a positive"),
        ("threads;duration\n1;5\n", "run.csv:1: the header has no cores column"),
    ],
)
def test_a_bad_raw_row_is_named(results, text, message):
    (results / "cas/run.csv").write_text(text)
    with pytest.raises(UsageError, match=message):
        read(results)


def test_a_folder_with_nothing_usable_is_refused(results, tmp_path):
    with pytest.raises(UsageError, match=r"can be used: malloc .*Scudo"):
        read(results / "malloc")
    with pytest.raises(UsageError, match="holds no hardware CSV"):
        read(tmp_path)


def test_a_folders_own_files_are_read_whatever_its_name_but_never_the_simulated_one(tmp_path):
    folder = tmp_path / "cas"
    folder.mkdir()
    for name, n in (("run.csv", 1), ("B.CSV", 2), ("simulated.csv", 3), ("notes.txt", 4)):
        (folder / name).write_text(f"{HEADER}\nm,w,,sync,slowdown,{n}\n")
    assert sorted(inputs.read([folder], folder / "simulated.csv").value) == [1, 2]


def test_compare_scores_a_raw_folder(results, tmp_path):
    model = tmp_path / "simulated.csv"
    model.write_text(
        f"{HEADER}\npixel8-a715,pointer-chase,size=1024 form=nodes,sync,slowdown,2.2\n"
    )
    assert compare.main([str(model), str(results / "non_contiguous")]) == 0
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["mean_abs_error_pct"] == pytest.approx(10)
