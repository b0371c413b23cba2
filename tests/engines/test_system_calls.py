"""System calls do what a real kernel does, or else fail and say so."""

import pytest

from mtesim.spec import kernels
from mtesim.util.paths import BUILD

UNTIMED = ("--mte=off", f"--skip-insts={10**12}")
BOOTED = (f"--kernel={kernels.DEFAULT}", "--mte=off")
# A booted guest's files are in tmpfs, which does take PROT_MTE.
NEED_A_DISK = ["a_regular_file_refuses_prot_mte", "the_data_segment_refuses_prot_mte"]


@pytest.fixture
def on_linux(simulate):
    """The same command under a booted kernel, which the quick engine starts soonest."""
    return lambda *words, **more: simulate(*BOOTED, *words, engine="quick", **more).stdout


@pytest.mark.sampled(3)
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_random_calls_give_what_linux_gives(simulate, on_linux, guest, seed):
    command = ("--", guest("random_calls"), str(seed), "6000")
    expected = on_linux(*command).splitlines()
    assert len({line.split()[0] for line in expected}) > 25
    assert simulate(*UNTIMED, *command).stdout.splitlines() == expected


@pytest.mark.engine("quick")
@pytest.mark.parametrize("program", ["atomics", "stacks", "process", "scheduling", "mappings"])
def test_linux_itself_passes_the_conformance_program(on_linux, program):
    command = ("--cpus=2", "--", BUILD / "tests" / "conformance" / program)
    lines = on_linux(*command, status=None).splitlines()
    assert lines
    failed = [line.split()[1].rstrip(":") for line in lines if not line.startswith("ok ")]
    assert failed == (NEED_A_DISK if program == "mappings" else [])


@pytest.mark.parametrize(
    ("words", "error", "named"),
    [
        ("220 17", "ENOSYS", "clone: fork"),
        ("221", "ENOSYS", "execve"),
        ("103", "ENOSYS", "setitimer"),
        ("92", "ENOSYS", "personality"),
        ("237", "ENOSYS", "set_mempolicy"),
        ("167 29", "EINVAL", "prctl: option 29"),
        ("233 0 0 9", "EINVAL", "madvise: advice 9"),
        ("98 0 5", "ENOSYS", "futex: operation 5"),
    ],
)
def test_a_call_that_is_not_emulated_is_named(simulate, guest, words, error, named):
    outcome = simulate(*UNTIMED, "--", guest("one_call"), *words.split())
    assert outcome.stdout == f"{error}\n"
    assert f"system call {named} is not emulated, and gives {error}; --kernel" in outcome.stderr
    assert outcome.result.refused_calls == [named.partition(":")[0]]


def test_the_hosts_proc_is_out_of_sight(simulate, guest):
    outcome = simulate(*UNTIMED, "--", guest("one_call"), "56", "-100", "/proc/uptime")
    assert outcome.stdout == "ENOENT\n"
    assert "/proc/uptime is not emulated" in outcome.stderr


@pytest.mark.engine("quick")
def test_a_timeout_on_the_host_takes_simulated_time(simulate, guest):
    result = simulate("--mte=off", "--", guest("one_call"), "poll", "20").result
    assert result.cycles / result.machine["core"]["ghz"] == pytest.approx(20e6, rel=0.05)


def test_a_file_mapped_in_pieces_moves_whole_or_is_refused_aloud(simulate, guest, engine):
    outcome = simulate("--", guest("file_pieces"))
    assert outcome.stdout == ("refused aELFb\n" if engine == "quick" else "moved aELFb\n")
    assert ("mremap" in outcome.stderr) == (engine == "quick")
