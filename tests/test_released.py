"""Files that release abea864 wrote or read, in released/abea864, still open whole."""

import csv
import json
import shutil
from pathlib import Path

import pytest

import mtesim
from mtesim import cli
from mtesim.engines import results
from mtesim.engines.gem5 import checkpoints, launch
from mtesim.measure import record
from mtesim.spec import machines
from mtesim.spec.runs import Run
from mtesim.util import toml_files
from mtesim.validation import agreement, measurements

RELEASED = Path(__file__).parent / "released" / "abea864"


@pytest.mark.parametrize("path", sorted(RELEASED.rglob("result.json")), ids=["off", "sync"])
def test_a_result_keeps_every_field(path, tmp_path):
    stored = json.loads(path.read_text())
    assert stored.pop("format") == 1
    results.read(path.parent).write(tmp_path)
    assert json.loads((tmp_path / results.FILE_NAME).read_text()).items() >= stored.items()


def test_a_machine_file_with_every_key_keeps_every_value():
    stored = toml_files.read(RELEASED / "machine.toml", "machine file", 1)
    del stored["format"]
    loaded = machines.load(str(RELEASED / "machine.toml")).to_json()
    assert {
        section: {key: loaded[section][key] for key in stored[section]} for section in stored
    } == stored


def test_a_sweeps_table_keeps_every_cell():
    frame = mtesim.read_sweep(RELEASED / "sweep")
    with (RELEASED / "sweep" / "results.csv").open() as file:
        assert frame.fillna("").astype(str).to_dict("records") == list(csv.DictReader(file))
    assert list(frame.adds) == [0, 0]


def test_a_sweep_goes_on_in_its_folder_and_keeps_its_columns(tmp_path):
    shutil.copytree(RELEASED / "sweep", tmp_path, dirs_exist_ok=True)
    before = mtesim.read_sweep(tmp_path)
    after = mtesim.sweep("store-loop", {"adds": [0]}, engine="quick", out=tmp_path, ops=1000)
    assert set(before) <= set(after)
    assert list(after.slowdown) == pytest.approx(list(before.slowdown), rel=0.05)


def test_a_study_runs_on_its_own_machine_file(tmp_path):
    frame = mtesim.sweep(RELEASED / "study.toml", out=tmp_path).query("role == 'point'")
    assert list(frame.slowdown) == pytest.approx([6, 1], rel=0.1)


def test_a_simulated_csv_is_compared_with_silicon():
    frame = mtesim.compare(RELEASED / "simulated.csv").query("metric == 'slowdown'")
    assert (len(frame) > 0, frame.error_pct.abs().max() < 10) == (True, True)


def shape(value):
    """The path and the type of every field in a JSON document."""
    if isinstance(value, dict):
        return {(key, *path) for key, inner in value.items() for path in shape(inner)}
    if isinstance(value, list):
        return {path for inner in value for path in shape(inner)}
    return {(type(value).__name__,)}


def lost_fields(name, folder):
    then, now = (shape(json.loads((place / name).read_text())) for place in (RELEASED, folder))
    assert ("format", "int") in then
    return then - now


def test_a_summary_and_a_provenance_are_still_written_with_every_field(tmp_path):
    options = json.loads((RELEASED / "provenance.json").read_text())["options"]
    assert cli.main(["validate", *options, f"--out={tmp_path}"]) == 0
    assert lost_fields("summary.json", tmp_path) == set()
    # Outside a git checkout, the commit is null.
    assert lost_fields("provenance.json", tmp_path) <= {("commit", "str")}


def test_an_explanation_is_still_written_with_every_field(tmp_path):
    command = ["run", "--engine=quick", "--explain", f"--out={tmp_path}", "store-loop", "ops=1000"]
    assert cli.main(command) == 0
    assert lost_fields("explain.json", tmp_path) == set()


def test_a_comparison_of_the_engines_is_read_and_written_back_unchanged(tmp_path):
    agreement.read(RELEASED / "engines.json").write(tmp_path / "engines.json")
    assert (tmp_path / "engines.json").read_text() == (RELEASED / "engines.json").read_text()


def test_a_measured_csv_is_compared_and_can_be_added_to(tmp_path):
    path = Path(shutil.copy(RELEASED / "hardware.csv", tmp_path))
    frame = mtesim.compare(RELEASED / "simulated.csv", path).query("metric == 'slowdown'")
    assert list(frame.reference) == pytest.approx([3.98], abs=0.01)
    with record.opened(path) as file:
        file.append([{**file.rows[-1], "rep": "3", "page_kib": "4"}])
    assert path.read_bytes().startswith((RELEASED / "hardware.csv").read_bytes())
    assert len(measurements.read([path])) == 5


def test_a_checkpoint_is_never_restored_by_another_build_but_made_again(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(launch, "parts", lambda: [launch.CONFIG])  # The test needs no gem5.
    run = Run("store-loop", ("ops=1000",), checkpoints=str(tmp_path))
    (tmp_path / checkpoints.name_of(run)).mkdir()
    shutil.copy(RELEASED / "checkpoint.json", tmp_path / checkpoints.name_of(run))

    def make(folder):
        checkpoints.seal(folder, checkpoints.sources_of(run), run, checkpoints.Outcome())

    with checkpoints.entry(tmp_path, run, make) as (folder, outcome):
        assert outcome == checkpoints.Outcome()
        assert lost_fields("checkpoint.json", folder) == set()
    assert "again: the program or the simulator has changed" in capsys.readouterr().err
