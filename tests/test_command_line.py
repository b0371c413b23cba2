"""What the command line does before it needs gem5."""

import os
import re
import subprocess
import sys

import pytest

from mtesim import cli
from mtesim.spec import programs, runs, settings
from mtesim.util.arguments import Parser
from mtesim.util.errors import UsageError
from mtesim.util.paths import BUILD, ROOT

GUESTS = BUILD / "tests" / "guests"


def parse(line):
    parser = Parser()
    runs.add_options(parser)
    return runs.parse(parser, line.split() if isinstance(line, str) else line)[0]


@pytest.fixture
def refusal(capsys):
    def refuse(*argv):
        assert cli.main(argv) == 2
        (line,) = capsys.readouterr().err.splitlines()
        return line

    return refuse


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rnu", "did you mean 'run'"),
        ("run --machin x", "did you mean '--machine'"),
        ("run --machine pixel8-x", "did you mean 'pixel8-x3'"),
        ("run --mte=synch", "did you mean 'sync'"),
        ("run --tagstore=ec", "did you mean 'ecc'"),
        ("run --engine=gem", "did you mean 'gem5'"),
        ("run --engine=quick --debug-flags=Exec", "debug flag of the quick engine"),
        ("run --engine=quick --env LD_X=a,b", "with a comma"),
        ("run --set tlb.l2_ways=7", "power of two"),
        ("build everything", "unknown target"),
        ("crosscheck --workload pointer", "did you mean 'pointer-chase'"),
        ("run --set tagstore.cache_kb=32", "did you mean 'tagstore.cache_kib'"),
        ("run --set tagstore.replacement=lur", "did you mean 'lru'"),
        ("run --set mte.timing=flase", "did you mean 'false'"),
        ("run --set tagstore.cache_kib=-1", "from 0 to"),
        ("run --set tagstore.cache_kib", "NAME=VALUE"),
        ("run --tagstore=ecc --set tagstore.kind=sequestered", "contradicts"),
        ("run --set tagstore.platform_mte=false", "--mte off"),
        ("run --machine ampereone --mte async", "ampereone has no async mode"),
        ("run --cpus 0", "from 1 to 256"),
        ("run --max-insts 1.5", "whole number"),
        ("run storeloop", "did you mean 'store-loop'"),
        ("run store-loop add=1", "did you mean 'adds'"),
        ("run store-loop -- /bin/sh", "not both"),
        ("run /bin/sh", "put -- before it"),
        ("run -- /no/such/program", "No such file"),
        ("run -- /etc/passwd", "not an ELF file"),
        ("validate --machine pixel9", "did you mean"),
        ("validate --suite ful", "did you mean 'full'"),
    ],
)
def test_a_mistake_is_refused_in_one_line(refusal, line, message):
    assert message in refusal(*line.split())


def test_options_may_stand_among_a_workloads_keys():
    run = parse("store-loop --mte async adds=3 --speculative-stores")
    assert (run.mte, run.parameters()["adds"]) == ("async", "3")
    assert run.machine()["store_check.in_flight"] == 0


@pytest.mark.parametrize(
    "line",
    [
        [],
        ["--tagstore=ecc", "--max-insts=9", "--overhead", "store-loop", "adds=2"],
        ["--env", "A=b c", "--cpus=2", "--", "prog", "--", "--mte=off", ""],
    ],
)
def test_a_run_survives_being_turned_back_into_options(line):
    assert parse(parse(line).arguments()) == parse(line)


@pytest.mark.parametrize(
    ("options", "tunables"),
    [
        ("", "glibc.mem.tagging=3"),
        ("--mte async --env GLIBC_TUNABLES=a=1", "a=1:glibc.mem.tagging=1"),
        ("--env GLIBC_TUNABLES=glibc.mem.tagging=2", "glibc.mem.tagging=2"),
    ],
)
def test_the_mode_sets_a_programs_heap_tagging(options, tunables):
    assert parse(f"{options} -- prog").environment() == [f"GLIBC_TUNABLES={tunables}"]


def test_region_markers_are_found():
    assert programs.inspect(GUESTS / "loops").has_markers
    assert not programs.inspect(GUESTS / "ordinary").has_markers


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda image: image[:18] + b"\x3e\x00" + image[20:], "it is for x86-64"),
        (lambda image: image[:16] + b"\x01\x00" + image[18:], "object file"),
        (lambda image: image[:5000], "cut short"),
        (lambda image: image[:64] + b"\x03" + image[65:], "-static"),
        (lambda image: b"", "not an ELF file"),
    ],
)
def test_a_program_that_cannot_run_is_refused(tmp_path, damage, message):
    (tmp_path / "program").write_bytes(damage((GUESTS / "ordinary").read_bytes()))
    with pytest.raises(UsageError, match=message):
        programs.inspect(tmp_path / "program")


@pytest.mark.parametrize(
    ("version", "message"),
    [
        (None, "no gem5 source tree"),
        ("23.1.0.0", "is version 23.1.0.0"),
        ("24.0.0.1", "not built"),
        ("DEVELOP-FOR-26.0", "not built"),
    ],
)
def test_an_unusable_gem5_gets_one_line(refusal, monkeypatch, capsys, tmp_path, version, message):
    if version:
        (tmp_path / "src/base").mkdir(parents=True)
        (tmp_path / "src/base/version.cc").write_text(f'const char *gem5Version = "{version}";')
    monkeypatch.setenv("GEM5", str(tmp_path))
    assert message in refusal("run", "--engine=gem5")
    assert cli.main(["doctor"]) == 0
    assert re.search(f"MISSING +gem5 .*{message}(.|\n)*Ready: quick\n", capsys.readouterr().out)


def test_scons_says_the_same(tmp_path):
    command = [sys.executable, "-m", "SCons", "-Q", "--silent"]
    environment = {**os.environ, "GEM5": str(tmp_path)}
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2
    assert "no gem5 source tree" in line


def test_list_shows_machines_workloads_and_keys(capsys):
    assert cli.main(["list"]) == cli.main(["list", "keys", "--machine=ampereone"]) == 0
    shown = capsys.readouterr().out
    assert all(word in shown for word in ("pixel8-a715", "adds=0", "forwarding.alias_bits"))


@pytest.mark.parametrize(
    ("text", "count"),
    [("1e6", 10**6), ("5G", 5 * 10**9), ("2.5m", 2_500_000), ("1_000", 1000), ("1000000.0", 10**6)],
)
def test_a_count_of_instructions_may_be_written_short(text, count):
    run = settings.run_of({"max-insts": text, "skip-insts": text})
    assert (run.max_insts, run.skip_insts) == (count, count)


@pytest.mark.parametrize("text", ["1.5", "0", "G", "5GiB", "nan", "inf", "1e999999999", "-1K", ""])
def test_what_is_no_count_of_instructions_is_refused(text):
    with pytest.raises(UsageError, match="such as 250000, 1e6 or 5G"):
        settings.run_of({"max-insts": text})


@pytest.mark.parametrize("rate", ["1e-20", "1e-400", "-1", "17", "nan"])
def test_a_rate_that_could_not_be_kept_to_is_refused(rate):
    with pytest.raises(UsageError, match=r"from 0\.000001 to 16 a cycle, or 0 for no limit"):
        settings.run_of({"store_check.rate": rate})
