"""Files that release abea864 wrote or read, in released/abea864, still open whole."""

import csv
import json
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest

import mtesim
from mtesim.engines import results
from mtesim.spec import machines
from mtesim.util import toml_files

RELEASED = Path(__file__).parent / "released" / "abea864"


@pytest.mark.parametrize("path", sorted(RELEASED.rglob("result.json")), ids=["off", "sync"])
def test_a_result_keeps_every_field(path):
    stored = json.loads(path.read_text())
    assert stored.pop("format") == 1
    assert asdict(results.read(path.parent)).items() >= stored.items()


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
