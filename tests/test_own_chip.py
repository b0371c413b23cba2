"""Validating, calibrating and comparing with a user's own measurements."""

import json
import subprocess
import sys

import pytest

import mtesim
from mtesim.spec import machines
from mtesim.util.paths import BUILD
from mtesim.validation import measurements, programs

PHASES = BUILD / "tests" / "guests" / "phases"
HEADER = "machine,workload,params,mte,metric,value,ghz,program,stdin,ops\n"
LOOP = "My Phone,store-loop,adds=0,sync,slowdown,8,2,,,\n"


@pytest.fixture
def command(tmp_path):
    def run(*words, rows="", status=0):
        (tmp_path / "mine.csv").write_text(HEADER + rows)
        done = subprocess.run(
            [sys.executable, "-m", "mtesim", *words], capture_output=True, text=True, cwd=tmp_path
        )
        assert done.returncode == status, done.stderr
        return done.stderr

    return run


@pytest.fixture
def validate(command):
    def run(rows, *words, **more):
        return command(
            "validate", "--engine=quick", "--hardware=mine.csv", *words, rows=rows, **more
        )

    return run


def cycles(program, settings):
    runs = (
        mtesim.run(None, settings, program=program, mte=m, engine="quick") for m in ("sync", "off")
    )
    return [regions.cycles.sum() for regions in runs]


def scored(folder):
    found = json.loads((folder / "summary.json").read_text())["points"]
    return {(point["workload"], point["mte"], point["variant"]): point for point in found}


def test_any_machine_can_stand_for_a_lone_chip(validate, tmp_path):
    said = validate(
        LOOP + "My Phone,unheard-of,,sync,slowdown,2,,,,\n" + LOOP.replace("sync", "async"),
        "--machine=ampereone",
    )
    (point,) = scored(tmp_path / "out").values()
    assert (point["machine"], point["reference"]) == ("my phone", 8)
    assert point["model"] == pytest.approx(1, abs=0.05)
    assert "no workload or program reproduces, such as mine.csv:3" in said
    assert "in a mode that the machine lacks, such as mine.csv:4" in said


def test_a_number_of_cpus_may_have_been_saved_as_a_decimal(tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text(
        f"machine,workload,params,mte,metric,value,program,cpus\nm,p,,sync,slowdown,2,{PHASES},10.0\n"
    )
    (program,) = programs.of(measurements.read([path])).values()
    assert program.run().cpus == 10


def test_a_program_is_run_with_its_input(validate, tmp_path):
    (tmp_path / "in put").write_text("x" * 80)
    rows = f"pixel8-x3,mine,n=7,off,ns_per_op,1000,2,{PHASES} 7 stdin,in put,7\n"
    validate(rows + "pixel8-x3,mine,n=7,sync,ns_per_op,1500,2,,,\n")
    settings = {"core.ghz": 2, "stdin": tmp_path / "in put"}
    tagged, baseline = cycles([PHASES, 7, "stdin"], settings)
    found = scored(tmp_path / "out")
    assert found["mine", "sync", ""]["reference"] == 1.5
    assert found["mine", "sync", ""]["model"] == pytest.approx(tagged / baseline)
    assert found["mine", "off", ""]["model"] == pytest.approx(baseline / 14)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (LOOP, "no machine is named 'my phone'"),
        ("ampereone,unheard-of,,sync,slowdown,2,,,,\n", "only rows that no workload or program"),
        (f"ampereone,gemm,,sync,slowdown,2,,{PHASES},,\n", "not a bundled workload's"),
        (
            f"ampereone,p,,sync,slowdown,2,,{PHASES},gone,\n",
            "mine.csv:2: ampereone p: the input gone",
        ),
        (f"ampereone,p,,sync,slowdown,2,,{PHASES},,1.000\n", "ops '1.000' could be 1 or 1000"),
        (f"ampereone,p,,sync,slowdown,2,,{PHASES},,many\n", "ops 'many' is not a positive number"),
        ("ampereone,p,,sync,slowdown,2,,a,,\nampereone,p,,sync,slowdown,2,,b,,\n", "two values"),
    ],
)
def test_rows_that_cannot_run_are_refused(validate, rows, message):
    assert message in validate(rows, status=2)


def test_the_measurements_are_never_overwritten(command, tmp_path):
    (tmp_path / "simulated.csv").write_text(HEADER + LOOP)
    assert "overwritten" in command("validate", "--hardware=simulated.csv", "--out=.", status=2)
    assert (tmp_path / "simulated.csv").read_text() == HEADER + LOOP


def test_a_key_is_fitted_to_a_program(command, tmp_path):
    tagged, baseline = cycles([PHASES, 6], {"store_check.cycles": 12})
    rows = f"chip,mine,,sync,slowdown,{tagged / baseline},2.36,{PHASES} 6,,\n"
    words = ["--machine=pixel8-x3", "--key=store_check.cycles", "--out=chip.toml", "--no-gem5"]
    command("calibrate", "mine.csv", *words, rows=rows)
    fitted = machines.load(str(tmp_path / "chip.toml"))
    assert fitted["store_check.cycles"] == pytest.approx(12, rel=0.05)


@pytest.mark.parametrize("given", ["swept", "swept/results.csv"])
def test_a_sweep_is_compared_and_keeps_its_report(command, tmp_path, given):
    words = ["--engine=quick", "--out=swept", "--vary=store_check.in_flight=1,0", "store-loop"]
    command("sweep", *words, "ops=3000")
    report = (tmp_path / "swept" / "report.html").read_bytes()
    rows = "pixel8-x3,store-loop,,sync,slowdown,7,,,,\npixel8-x3,store-loop,,off,ns_per_op,1,,,,\n"
    command("compare", given, "mine.csv", rows=rows)
    found = scored(tmp_path / "swept" / "compare")
    own, what_if = (found["store-loop", "sync", v] for v in ("", "store_check.in_flight=0"))
    assert (own["role"], what_if["role"]) == ("holdout", "what-if")
    swept = mtesim.read_sweep(tmp_path / "swept").query("role == 'point'")
    assert [own["model"], what_if["model"]] == pytest.approx(list(swept.slowdown), rel=1e-4)
    assert found["store-loop", "off", ""]["model"] == pytest.approx(1 / 2.36, rel=0.15)
    assert (tmp_path / "swept" / "report.html").read_bytes() == report
