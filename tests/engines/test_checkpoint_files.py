"""gem5's checkpoints of programs that use their input, files and mappings."""

import subprocess

import pytest
from tiers import thorough

from mtesim.util.paths import ROOT

pytestmark = pytest.mark.engine("gem5")

MAKING = "making a checkpoint"
INPUT = "abcdefghijkl".ljust(4096, ".") + "second page"


@pytest.fixture
def home(tmp_path):
    folder = tmp_path / "home"
    (folder / "inner").mkdir(parents=True)
    (folder / "inner" / "marker").touch()
    (folder / "input").write_text(INPUT)
    return folder


@pytest.fixture
def run(simulate, guest, home, tmp_path):
    def run(*uses, stored=True, **more):
        store = [f"--checkpoints={tmp_path / 'store'}"] if stored else []
        return simulate(*store, "--", guest("host_files"), *uses, cwd=home, **more)

    return run


def test_descriptors_mappings_and_written_files_survive_a_restore(run, home):
    def attempt(**options):
        (home / "doomed").write_text("old")
        outcome = run("input", "output", "memory", "redirection", **options)
        files = {name: (home / name).read_text() for name in ("output", "final")}
        assert files == {"output": "before\nafter\n", "final": "renamed\n"}
        assert sorted(path.name for path in home.iterdir()) == ["final", "inner", "input", "output"]
        for name in files:
            (home / name).unlink()
        return outcome

    plain, first, second = attempt(stored=False), attempt(), attempt()
    assert plain.stdout.splitlines()[7:] == [
        "first 'ef'",
        "duplicate 'gh'",
        "reopened 'efgh'",
        "mapped sec",
        "output has 13 bytes, is ours; doomed -1",
        "views ab, anonymous ab, memfd kept",
        "inside",
    ]
    assert first.stdout == second.stdout == plain.stdout
    assert [MAKING in outcome.stderr for outcome in (first, second)] == [True, False]
    assert "no checkpoint" not in first.stderr
    assert second.result.inputs[str(home / "input")] == plain.result.inputs[str(home / "input")]


def test_a_changed_file_makes_the_checkpoint_stale_and_a_log_grows_once_a_run(run, home):
    run("input", "log")
    (home / "log").unlink()
    (home / "input").write_text(INPUT.upper())
    changed = run("input", "log")
    assert f"again: {home / 'input'} has changed" in changed.stderr
    assert changed.stdout.startswith("first 'AB'")
    assert f"again: {home / 'log'} has changed" in run("input", "log").stderr
    assert (home / "log").read_text() == "before\nafter\n" * 2


def test_only_the_piped_input_that_was_consumed_must_be_the_same(run):
    for text, is_made in (("abc-first", True), ("abc-second", False), ("abX-third", True)):
        outcome = run("stdin", input=text)
        assert outcome.stdout == f"stdin '{text[:3]}'\nstdin '{text[3:]}'\n"
        assert (MAKING in outcome.stderr) == is_made
        assert not (outcome.folder / "stdin").exists()


@thorough
def test_a_pipe_that_goes_on_differs_from_one_that_ended(run):
    assert run("drain", input="abc").stdout.startswith("drained 3\n")
    longer = run("drain", input="abcde")
    assert longer.stdout.startswith("drained 5\n")
    assert "again: standard input is not the same" in longer.stderr


@thorough
def test_a_file_on_standard_input_resumes_at_its_offset(run, tmp_path):
    path = tmp_path / "text"
    for text, is_made in (("..abcdef", True), ("..abcdef", False), ("..abcXYZ", True)):
        path.write_text(text)
        with path.open("rb", buffering=0) as file:
            file.seek(2)
            outcome = run("stdin", stdin=file)
        assert outcome.stdout == f"stdin 'abc'\nstdin '{text[5:]}'\n"
        assert (MAKING in outcome.stderr) == is_made


@pytest.mark.sampled(2)
@pytest.mark.parametrize(("use", "why"), [("mkdir", "calls mkdirat"), ("pipe", "has a pipe open")])
def test_an_abandoned_attempt_has_no_effect_and_loses_no_input(run, home, use, why):
    outcome = run("stdin", "log", use, input="abcdef")
    assert f"no checkpoint: before its first region, it {why}" in outcome.stderr
    assert outcome.stdout == "stdin 'abc'\nstdin 'def'\n"
    assert (home / "log").read_text() == "before\nafter\n"


def test_a_dynamic_program_is_restored_with_its_libraries(simulate, home, tmp_path):
    program, source = tmp_path / "dynamic", ROOT / "tests/guests/host_files.c"
    subprocess.run(["aarch64-linux-gnu-gcc", "-O1", source, "-o", program], check=True)
    words = ["--sysroot=/usr/aarch64-linux-gnu", "--", program, "input", "memory"]
    plain = simulate(*words, cwd=home)
    restored = simulate(f"--checkpoints={tmp_path / 'store'}", *words, cwd=home)
    assert MAKING in restored.stderr
    assert "no checkpoint" not in restored.stderr
    assert restored.stdout == plain.stdout
    assert restored.result.inputs.items() >= plain.result.inputs.items()
