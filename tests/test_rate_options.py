"""--copies and --mix, as they are typed, stored and refused."""

import shlex

import pytest

from mtesim.engines.gem5 import launch
from mtesim.spec import runs, settings
from mtesim.util.arguments import Parser
from mtesim.util.errors import UsageError


def parse(line):
    parser = Parser()
    runs.add_options(parser)
    return runs.parse(parser, shlex.split(line) if isinstance(line, str) else line)[0]


def programs(line):
    return [(r.workload or r.words, r.mte, copies) for r, copies in parse(line).programs()]


@pytest.mark.parametrize(
    "line",
    [
        "gemm --mix random-read",
        "--mix gemm --mix random-read",
        "--mix gemm,random-read",
        "--mix 'gemm, random-read'",
        "--mix=gemm --mix=' random-read --copies 1 '",
    ],
)
def test_a_mix_may_be_typed_in_several_ways(line):
    assert programs(line) == [("gemm", "sync", 1), ("random-read", "sync", 1)]


def test_a_program_inherits_the_mode_and_the_copies_unless_it_has_its_own():
    line = "--mte async --copies 3 --mix '--mte off --copies 2 gemm' --mix './a \"b; c\" --d'"
    assert programs(line) == [("gemm", "off", 2), (("./a", "b; c", "--d"), "async", 3)]
    assert parse(line).cores == 5
    assert not parse(line).with_mode("off").has_mte


def test_all_shares_out_the_cores_that_are_left():
    line = "--machine ampereone --copies ALL gemm --mix sequential --mix 'gemm --copies 12'"
    assert [copies for *_, copies in programs(line)] == [90, 90, 12]


@pytest.mark.parametrize(
    "line",
    [
        "--copies 4 gemm",
        "--mte off gemm --mix 'gemm ops=5 --mte sync --compiler clang --max-insts 1k'",
        '--copies 2 --mix \'--env A="b c" --copies 1 -- ./x --mte ""\' -- ./y --mix z',
    ],
)
def test_a_rate_run_survives_a_command_line_and_a_study(line):
    run = parse(line)
    assert run.is_rate
    assert parse(run.arguments()) == run == settings.run_of(settings.of_run(run))


def test_a_machines_count_lifts_the_limit_on_cpus():
    assert parse("--machine ampereone --cpus 192").cpus == 192
    assert parse("--cpus 64").cpus == 64
    assert parse("--copies 200 --set core.count=200").cores == 200


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--copies 0", "from 1 to 256"),
        ("--copies 257", "from 1 to 256"),
        ("--cpus 65", "needs 65 cores, and pixel8-x3 has 1"),
        ("--machine ampereone --copies 100 gemm --mix gemm", "needs 200 cores"),
        ("--machine ampereone --cpus 65 --kernel 6.12", "booted kernel can have 64"),
        ("--copies all gemm --mix gemm", "too few"),
        ("--copies 2 --cpus 2", "has one CPU"),
        ("--mix 'parallel-read threads=2' --mix gemm", "has one CPU"),
        ("--copies 2 --kernel 6.12", "booted kernel"),
        ("gemm --mix memcached", "booted kernel"),
        ("--copies 2 --profile", "for one process"),
        ("--copies 2 --tagstore hierarchical", "reads tags' values"),
        ("--machine ampereone gemm --mix 'gemm --mte async'", "no async mode"),
        ("gemm --mix 'gemm --machine ampereone'", "--machine is not among"),
        ("gemm --mix ''", "needs a workload"),
        ("gemm --mix '--mte off'", "names no workload"),
        ("gemm --mix gem", "gemm"),
        ("gemm --mix '\"gemm'", "No closing quotation"),
    ],
)
def test_a_rate_run_that_cannot_be_is_refused(line, message):
    with pytest.raises(UsageError, match=message):
        parse(line)


@pytest.mark.parametrize(
    ("line", "message"), [("--copies 2 --sample", "neither samples"), ("--copies 33", "32 proc")]
)
def test_gem5_leaves_large_and_sampled_runs_to_the_quick_engine(line, message):
    with pytest.raises(UsageError, match=message):
        launch.check(parse(line))
