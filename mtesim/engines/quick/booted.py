"""The quick engine on QEMU's system emulator, which runs a kernel."""

import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mtesim.engines import reports
from mtesim.engines.linux import endings, kernel_symbols
from mtesim.engines.linux.simulator import CODE_NAME, SYMBOLS_NAME, Stopped, Task
from mtesim.engines.outputs import Streams
from mtesim.engines.quick import job as jobs
from mtesim.engines.quick import launch
from mtesim.setup import host_tools, quick_install
from mtesim.spec.run_options import DEFAULT_SAMPLE_ERROR
from mtesim.spec.runs import Run
from mtesim.util import processes
from mtesim.util.errors import SimulatorError

_OPTIONS = (
    *("-M", "virt,mte=on,gic-version=3,dtb-randomness=off"),
    # With the MIDR of Arm's architectural model, Linux works around no real core's errata.
    *("-cpu", "neoverse-n2,cntfrq=1000000000,midr=0x410fd0f0"),
    *("-nodefaults", "-no-user-config", "-nic", "none", "-display", "none", "-no-reboot"),
    # One thread runs every CPU, and nothing depends on the host's clock.
    *("-icount", "shift=0,sleep=off", "-rtc", "base=2026-01-01,clock=vm", "-seed", "1"),
    # After a restore QEMU would announce itself to the network, by timers that end CPUs' turns.
    *("-global", "migration.announce-rounds=0"),
)
# A snapshot's files: QEMU's own, and the guest's time in nanoseconds.
_STATE, _TIME = "state", "time"
_POLL_SECONDS, _STALLED_POLLS, _POLLS_TO_STOP = 0.05, 1200, 40
# The instructions between a core's windows, at the default --sample-error, and the least.
_WINDOW_GAP, _LEAST_GAP, _LARGEST_GAP = 200_000, 10_000, 2_000_000


@dataclass(frozen=True)
class _Simulation(launch.Simulation):
    def interrupt(self) -> None:
        """The plugin reports if it can. Otherwise `_wait` soon gives up on it."""
        self.job.stop()


@dataclass
class SystemEmulator:
    watch: launch.Watch
    engine: str = launch.ENGINE

    @property
    def versions(self) -> dict[str, str]:
        return {"qemu": host_tools.qemu_version()}

    @property
    def identity(self) -> list[str]:
        return [host_tools.qemu_version(), *_OPTIONS]

    def boot(self, task: Task, initramfs: Path) -> Stopped:
        settings = launch.common_options(task.run, Streams(), has_markers=False)
        boot = task.boot
        loading = ["-kernel", str(boot.image), "-initrd", str(initramfs), "-append", boot.arguments]
        with _started(
            task,
            {**settings, "boots": "true", "start_ns": 0},
            [*loading, "-monitor", "stdio"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        ) as qemu:
            hang = _wait(qemu, lambda: reports.entries_in(task.exchange))
            if report := dict(reports.entries_in(task.exchange)):
                _save(qemu.process, task)
                (task.snapshot / _TIME).write_text(report["nanoseconds"])
            return Stopped(qemu.process.returncode or 0, hang)

    def resume(self, task: Task, streams: Streams, *, has_markers: bool) -> Stopped:
        settings = {
            **launch.common_options(task.run, streams, has_markers=has_markers),
            "boots": "false",
            "start_ns": (task.snapshot / _TIME).read_text(),
            "window_gap": _window_gap(task.run),
        }
        with _started(
            task,
            settings,
            ["-monitor", "none", "-incoming", f"file:{_STATE}"],
            stdin=streams.stdin,
            stdout=streams.output,
            stderr=streams.output,
        ) as qemu:
            self.watch(qemu)
            hang = _wait(qemu)
            return Stopped(qemu.process.returncode or 0, hang, qemu.job.stopping)


def _window_gap(run: Run) -> int:
    """0 if every instruction is timed. The margin goes with the root of the gap."""
    if not run.sample_error:
        return 0
    gap = _WINDOW_GAP * (run.sample_error / DEFAULT_SAMPLE_ERROR) ** 2
    return round(min(max(gap, _LEAST_GAP), _LARGEST_GAP))


@contextmanager
def _started(
    task: Task, settings: Mapping[str, object], options: Sequence[str], **streams: Any
) -> Iterator[_Simulation]:
    """QEMU is in a session of its own, so that only we decide what Ctrl-C does."""
    run, boot = task.run, task.boot
    own = {"kernel": boot.image, "guest_mib": boot.memory_mib, "tcma1": run.tcma1, **settings}
    assignments = [*run.machine().assignments(), *(f"run.{k}={v}" for k, v in own.items())]
    log = str(task.console.resolve()).replace(",", ",,")
    with jobs.create_in(task.exchange, assignments) as job:
        command = [
            *host_tools.command("qemu-system-aarch64"),
            *(*_OPTIONS, "-smp", str(boot.cpus), "-m", str(boot.memory_mib)),
            *("-chardev", f"file,id=console,append=on,path={log}", "-serial", "chardev:console"),
            *("-plugin", launch.plugin_option(quick_install.SYSTEM_PLUGIN, job), *options),
        ]
        # The host's own modules of QEMU would be of another build.
        environment = {"QEMU_MODULE_DIR": str(job.folder)}
        process = processes.start(
            command, env=environment, cwd=task.snapshot, start_new_session=True, **streams
        )
        try:
            yield _Simulation(process, job)
        finally:
            process.kill()
            process.wait()


def _wait(qemu: _Simulation, is_done: Callable[[], object] = bool) -> str | None:
    """Wait for QEMU to end, or for `is_done`. If the guest hangs first, say in what way."""
    last, stalled, stopping = qemu.job.progress, 0, 0
    while qemu.process.poll() is None and not is_done() and stopping < _POLLS_TO_STOP:
        time.sleep(_POLL_SECONDS)
        now = qemu.job.progress
        stalled = stalled + 1 if now == last and not now.in_host else 0
        stopping += bool(now.stop)
        last = now
        seconds = (now.nanoseconds - now.user_nanoseconds) / 1e9
        if hang := endings.hang(seconds, now.emulated - now.user_emulated):
            return hang
        if stalled > _STALLED_POLLS:
            return "every CPU is idle, and no timer is set"
    return None


def _save(qemu: subprocess.Popen[bytes], task: Task) -> None:
    """Have QEMU's monitor write the kernel's code and the guest's state, and quit."""
    span = kernel_symbols.read(task.exchange / SYMBOLS_NAME).physical
    said, _ = qemu.communicate(
        f'pmemsave {span.start} {len(span)} "{CODE_NAME}"\n'
        f"migrate file:{_STATE}\ninfo migrate\nquit\n".encode()
    )
    if b"status: completed" not in said.lower():
        raise SimulatorError(
            f"QEMU could not write a snapshot in {task.snapshot}; is the disk full?"
        )
