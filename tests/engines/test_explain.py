"""`mtesim run --explain`, and the profiles that it rests on."""

import json
import subprocess
import sys

import pytest

from mtesim.engines import results

CLIFFS = [
    ("store-loop ops=2000", "serialisation", "--speculative-stores", "store_loop"),
    (
        "jacobi-2d dataset=mini ops=3000 --machine=ampereone",
        "lost forwarding",
        "--set=forwarding.from_checked_stores=true",
        "w2c_kernel_row",
    ),
]


@pytest.fixture
def explain(engine, tmp_path):
    def run(*words, status=0, **options):
        command = [sys.executable, "-m", "mtesim", "run", f"--engine={engine}", "--explain"]
        done = subprocess.run(
            [*command, f"--out={tmp_path}", *words], capture_output=True, text=True, **options
        )
        assert done.returncode == status, done.stderr
        path = tmp_path / "explain.json"
        return done, json.loads(path.read_text()) if path.exists() else None

    return run


@pytest.mark.sampled(2)
@pytest.mark.parametrize(("line", "cause", "cure", "function"), CLIFFS)
def test_it_names_the_cause_and_what_its_cure_gains(explain, measure, line, cause, cure, function):
    done, found = explain(*line.split())
    assert found["causes"][cause] > 0.9 * found["overhead"]
    assert sum(found["causes"].values()) + found["remainder"] == found["overhead"]
    gain = found["cycles"] - measure(f"{line} {cure}").cycles
    assert gain == pytest.approx(found["causes"][cause], rel=0.05)
    assert found["functions"][0]["name"] == function
    assert found["functions"][0]["causes"][cause] > 0.8 * found["overhead"]
    assert found["instructions"][0]["instruction"] in done.stderr.partition(cause)[2]


@pytest.mark.engine("quick")
def test_a_tagged_heap_adds_instructions_and_input_is_read_each_time(explain, guest, tmp_path):
    _, found = explain("--", guest("ordinary"), "allocate", "3000")
    assert found["causes"]["extra instructions"] > 0.1 * found["overhead"]
    assert "__libc_mtag_tag_region" in [payer["name"] for payer in found["functions"]]

    done, _ = explain("--", guest("ordinary"), "cat", input="once\n")
    assert done.stdout == "once\n"
    assert (tmp_path / "explain" / "unchanged" / "log.txt").read_text() == "once\n"

    done, found = explain("--", guest("ordinary"), "use-after-free", status=139)
    assert (found, "did not finish" in done.stderr) == (None, True)


@pytest.mark.parametrize("machine", ["pixel8-x3", "pixel9-a520"])
def test_a_profile_has_every_cycle_and_changes_none(simulate, measure, machine):
    line = f"store-loop ops=2000 --machine={machine}"
    profiled = results.read(simulate("--profile", *line.split()).folder)
    (cycles,) = profiled.profile.values()
    assert profiled.regions == measure(line).regions
    assert sum(cycles.values()) == pytest.approx(profiled.cycles, rel=0.05)
