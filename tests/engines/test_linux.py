"""--kernel: programs and scripts in a booted guest."""

import json
import subprocess
import sys
import tarfile

import pytest
from tiers import thorough

from mtesim.engines.linux import endings
from mtesim.setup import kernel_install
from mtesim.util.errors import USAGE_STATUS

pytestmark = pytest.mark.slow_in_gem5
# These test the guest's own programs, or the launcher, which both engines share.
in_one_engine = pytest.mark.engine("quick")
KERNEL = "--kernel=6.12"


@pytest.fixture
def shell(simulate):
    return lambda script, *options, **kw: simulate(KERNEL, *options, "--", "sh", "-c", script, **kw)


def test_a_script_has_its_files_and_streams_and_its_status(simulate, tmp_path):
    (tmp_path / "job.sh").write_text(
        '#!/bin/sh\ncat "$1" data/more - | tr a-z A-Z\necho oops >&2\necho kept >made\nexit 3\n'
    )
    (tmp_path / "a $b; c").write_text("one\n")
    (tmp_path / "data").mkdir()
    (tmp_path / "data/more").write_text("two\n")
    done = simulate(
        KERNEL, "--copy=data", "--", "job.sh", "a $b; c", input="three\n", cwd=tmp_path, status=3
    )
    assert done.stdout == "ONE\nTWO\nTHREE\n"
    assert "oops\n" in done.stderr
    with tarfile.open(done.folder / "files.tar") as written:
        assert [member.name for member in written if member.isfile()] == ["./made"]
        assert written.extractfile("./made").read() == b"kept\n"
    assert str(done.folder / "files.tar") in done.stderr
    assert not (tmp_path / "made").exists()

    result = done.result
    assert result.versions["linux"].startswith("6.12.")
    assert {str(tmp_path / "job.sh"), str(tmp_path / "data/more")} <= set(result.inputs)
    shares = result.system.shares
    assert {share.in_kernel for share in shares if share.process == "job.sh"} == {False, True}
    assert sum(share.instructions for share in shares) == result.instructions
    assert sum(share.cycles for share in shares) == pytest.approx(result.cycles, rel=0.01)
    for name in ("checked_loads", "store_checks"):
        assert sum(share.counters.get(name, 0) for share in shares) == result.counters[name] > 0


@in_one_engine
def test_a_program_that_reads_no_input_does_not_wait_for_it(shell):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as silent:
        assert shell("echo done", stdin=silent.stdout).stdout == "done\n"
        silent.stdin.close()


@in_one_engine
def test_a_long_piped_input_reaches_the_run_and_its_baseline(shell):
    text = "".join(f"{number}\n" for number in range(40_000))
    done = shell("tail -c 6", "--overhead", input=text)
    assert done.stdout == (done.folder / "baseline/log.txt").read_text() == "39999\n"


@pytest.mark.parametrize("cpus", [1, 2])
def test_the_same_inputs_give_the_same_cycles(shell, tmp_path, cpus):
    script = "seq 20 | md5sum; sleep 0.01"
    first, second = (shell(script, f"--cpus={cpus}", cwd=cwd).result for cwd in (tmp_path, "/"))
    assert (first.regions, first.system) == (second.regions, second.system)


def test_a_sleep_is_idle_time_and_the_skew_is_reported(shell, engine):
    result = shell("sleep 0.01", "--cpus=2").result
    assert sum(share.cycles for share in result.system.shares) < result.cycles
    assert result.cycles > 0.01 * result.machine["core"]["ghz"] * 1e9
    assert result.system.mean_skew_cycles <= result.system.most_skew_cycles
    assert (result.system.mean_skew_cycles > 0) == (engine == "quick")


@pytest.mark.parametrize(
    "line",
    [
        "store-loop ops=100000",
        "store-loop ops=100000 --mte=asymm",
        "jacobi-2d dataset=mini --machine=ampereone",
        "random-write size=1MiB ops=200000 --machine=pixel8-a510",
    ],
)
def test_a_workload_is_as_slow_with_the_kernel_as_without(simulate, line):
    emulated, booted = (simulate(*line.split(), "--overhead", *more) for more in ([], [KERNEL]))
    result = booted.result
    assert result.overhead.slowdown == pytest.approx(emulated.result.overhead.slowdown, rel=0.1)
    # The guest's own clock agrees with the model's. It is read just outside the region.
    nanoseconds = float(booted.stdout.splitlines()[1].split(",")[5])
    ghz = result.machine["core"]["ghz"]
    assert nanoseconds * ghz == pytest.approx(result.cycles_per_op, rel=0.05)


def test_a_tag_fault_is_placed_in_its_function(simulate, guest):
    done = simulate(KERNEL, "--", guest("overflow"), status=139)
    ending = done.result.ending
    assert (ending.code, ending.symbol.split("+")[0]) == (9, "overflow")
    assert done.result.counters["sync_tag_faults"] == 1
    assert "synchronous tag check fault" in done.stderr


def test_an_asynchronous_fault_is_named(simulate, guest):
    done = simulate(KERNEL, "--mte=async", "--", guest("overflow"), status=139)
    assert "asynchronous tag check fault" in done.stderr
    assert done.result.counters["async_tag_faults"] == 1


@in_one_engine
def test_a_script_runs_a_packages_command_and_not_busyboxs(shell):
    done = shell("bzip2 --version >/dev/null", "--debian=bzip2")
    assert "block-sorting file compressor" in done.stderr


def test_max_insts_ends_a_program_that_would_not(shell, engine):
    result = shell("while :; do :; done", "--max-insts=2M").result
    assert result.ending.cause == "max-insts"
    assert 0 <= result.instructions - 2_000_000 <= (16 if engine == "gem5" else 0)


@thorough
def test_explain_names_the_kernels_functions(engine, tmp_path):
    words = ["--explain", f"--out={tmp_path}", "--machine=ampereone", "futex", "ops=100"]
    command = [sys.executable, "-m", "mtesim", "run", f"--engine={engine}", *words]
    subprocess.run(command, check=True, input="")
    payers = json.loads((tmp_path / "explain.json").read_text())["functions"]
    assert any("futex" in payer["name"] and payer["file"].endswith("vmlinux") for payer in payers)


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo c >/proc/sysrq-trigger", "the guest's kernel panicked: sysrq triggered crash"),
        ("poweroff -f", "the guest shut down before its program had ended"),
        ("mkfifo pipe; cat pipe", "the guest hung: no program ran for 600 of its seconds"),
    ],
)
def test_a_guest_that_fails_gives_the_cause_and_its_console(shell, script, cause):
    done = shell(script, "--skip-insts=1T", status=USAGE_STATUS)
    console = done.folder / endings.CONSOLE_NAME
    assert f"{cause}. Its console log is {console}" in done.stderr
    assert "Linux version 6.12" in console.read_text()


@in_one_engine
def test_a_command_that_the_guest_lacks_is_named(simulate):
    assert "cannot run no-such-thing" in simulate(KERNEL, "--", "no-such-thing", status=127).stderr


@in_one_engine
def test_a_missing_interpreter_is_named(simulate, tmp_path):
    (tmp_path / "job").write_text("#!/usr/bin/perl\n")
    assert "lacks the interpreter" in simulate(KERNEL, "--", tmp_path / "job", status=127).stderr


def test_a_kernel_may_be_a_file(simulate, tmp_path):
    image = tmp_path / "my, Image"
    image.write_bytes(kernel_install.image("6.12").read_bytes())
    assert simulate(f"--kernel={image}", "--skip-insts=1T", "--", "uname", "-s").stdout == "Linux\n"


@pytest.mark.parametrize("cause", ["call", "mapping", "page-fault", "signal"])
@in_one_engine
@thorough
def test_the_machines_kernel_times_are_those_of_a_booted_kernel(measure, cause):
    emulated, booted = (
        measure(f"kernel-entry cause={cause} {more}") for more in ("", f"{KERNEL} --tcma1=set")
    )
    assert emulated.machine["provenance"]["kernel.call_cycles"]["basis"] == "simulated"
    assert emulated.cycles == pytest.approx(booted.cycles, rel=0.1)


@thorough
def test_the_kernels_tracer_logs_every_load_and_takes_no_signal(measure, simulate):
    signals, module = (measure(f"{KERNEL} tracer scheme={s} ops=128") for s in ("tags", "module"))
    assert module.counters["sync_tag_faults"] == signals.counters["sync_tag_faults"] == 128
    assert module.cycles < 0.7 * signals.cycles
    stopped = simulate("tracer", "scheme=module", "bug=stray-store", status=134)
    assert "a store to byte 32 of the buffer" in stopped.stderr


@in_one_engine
def test_a_timer_tick_in_a_region_finds_its_code_in_the_caches(measure):
    line = "store-loop ops=1500000"  # For over 4 ms.
    emulated, booted = measure(line), measure(f"{line} {KERNEL}")
    assert booted.system.total(in_kernel=True)["instructions"] > 1000
    assert 0 < booted.cycles - emulated.cycles < 60_000
