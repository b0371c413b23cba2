"""Starting QEMU's system emulator, and watching for a guest that has hung."""

import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mtesim.engines.linux.boot import Boot
from mtesim.engines.quick import job as jobs
from mtesim.engines.quick import launch
from mtesim.setup import host_tools, quick_install
from mtesim.spec.runs import Run
from mtesim.util import processes

OPTIONS = (
    *("-M", "virt,mte=on,gic-version=3,dtb-randomness=off"),
    # With the MIDR of Arm's architectural model, Linux works around no real core's errata.
    *("-cpu", "neoverse-n2,cntfrq=1000000000,midr=0x410fd0f0"),
    *("-nodefaults", "-no-user-config", "-nic", "none", "-display", "none", "-no-reboot"),
    # One thread runs every CPU, and nothing depends on the host's clock.
    *("-icount", "shift=0,sleep=off", "-rtc", "base=2026-01-01,clock=vm", "-seed", "1"),
)

HUNG_SECONDS = 600
"""The guest's time in which no program ran, after which the guest is taken to have hung."""
_HUNG_INSTRUCTIONS = 4_000_000_000
_POLL_SECONDS, _STALLED_POLLS, _POLLS_TO_STOP = 0.05, 1200, 40


@contextmanager
def job_for(run: Run, boot: Boot, options: Mapping[str, object]) -> Iterator[jobs.Job]:
    every = {"kernel": boot.image, "guest_mib": boot.memory_mib, "tcma1": run.tcma1, **options}
    settings = [f"run.{key}={value}" for key, value in every.items()]
    with jobs.create([*run.machine().assignments(), *settings]) as job:
        yield job


@contextmanager
def started(
    boot: Boot, job: jobs.Job, console: Path, options: Sequence[str], **streams: Any
) -> Iterator[subprocess.Popen[bytes]]:
    """QEMU is in a session of its own, so that only we decide what Ctrl-C does."""
    log = str(console.resolve()).replace(",", ",,")
    command = [
        *host_tools.command("qemu-system-aarch64"),
        *(*OPTIONS, "-smp", str(boot.cpus), "-m", str(boot.memory_mib)),
        *("-chardev", f"file,id=console,append=on,path={log}", "-serial", "chardev:console"),
        *("-plugin", launch.plugin_option(quick_install.SYSTEM_PLUGIN, job), *options),
    ]
    # The host's own modules of QEMU would be of another build.
    environment = {"QEMU_MODULE_DIR": str(job.folder)}
    process = processes.start(command, env=environment, start_new_session=True, **streams)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def wait(
    process: subprocess.Popen[bytes], job: jobs.Job, is_done: Callable[[], object] = bool
) -> str | None:
    """Wait for QEMU to end, or for `is_done`. If the guest hangs first, say in what way."""
    last, stalled, stopping = job.progress, 0, 0
    while process.poll() is None and not is_done() and stopping < _POLLS_TO_STOP:
        time.sleep(_POLL_SECONDS)
        now = job.progress
        stalled = stalled + 1 if now == last and not now.in_host else 0
        stopping += bool(now.stop)
        last = now
        if now.nanoseconds - now.user_nanoseconds > HUNG_SECONDS * 10**9:
            return f"no program ran for {HUNG_SECONDS} of its seconds"
        if now.emulated - now.user_emulated > _HUNG_INSTRUCTIONS:
            return f"its kernel ran {_HUNG_INSTRUCTIONS:,} instructions, and no program"
        if stalled > _STALLED_POLLS:
            return "every CPU is idle, and no timer is set"
    return None
