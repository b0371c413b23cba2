"""gem5 in full-system mode. configs/mte_parts/booted.py is gem5's side."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from mtesim.engines.gem5 import booted_job, launch
from mtesim.engines.gem5.booted_job import BootedJob
from mtesim.engines.linux.simulator import Stopped, Task
from mtesim.engines.outputs import Streams
from mtesim.setup import gem5_install, kernel_install
from mtesim.util import digests, file_cache, processes
from mtesim.util.errors import INTERRUPTED_STATUS

# gem5 would wake an idle core for each event of that stream.
_ARGUMENTS = "clocksource.arm_arch_timer.evtstrm=0"
_digest = file_cache.until_changed(digests.of_file)


@dataclass
class FullSystem:
    binary: Path
    watch: processes.Watch | None
    engine: str = launch.ENGINE

    @property
    def versions(self) -> dict[str, str]:
        return {"gem5": gem5_install.at(self.binary).version}

    @property
    def identity(self) -> list[str]:
        """A checkpoint suits only the build that wrote it."""
        return [*map(_digest, launch.parts())]

    def boot(self, task: Task, initramfs: Path) -> Stopped:
        image = task.exchange / "Image"
        image.write_bytes(kernel_install.uncompressed(task.boot.image))
        arguments = f"{_ARGUMENTS} {task.boot.arguments}"
        job = BootedJob(
            str(task.snapshot), task.boot.memory_mib, str(image), str(initramfs), arguments
        )
        stopped = self._simulate(task, job, task.exchange, Streams(), None)
        if stopped.interrupted:
            raise KeyboardInterrupt
        return stopped

    def resume(self, task: Task, streams: Streams, *, has_markers: bool) -> Stopped:
        job = BootedJob(
            str(task.snapshot),
            task.boot.memory_mib,
            has_markers=has_markers,
            stdin_log=str(streams.stdin_log or ""),
        )
        return self._simulate(task, job, task.console.parent, streams, self.watch)

    def _simulate(
        self, task: Task, job: BootedJob, out: Path, streams: Streams, watch: processes.Watch | None
    ) -> Stopped:
        """`out` is for gem5's own files, such as stats.txt."""
        job.write(task.exchange)
        command = launch.command(
            self.binary, task.run, out, f"{launch.BOOTED_JOB_OPTION}={task.exchange}"
        )
        process = processes.start(
            command, stdin=streams.stdin, stdout=streams.output, stderr=streams.output
        )
        try:
            if watch:
                watch(process)
            status = process.wait()
        finally:
            process.kill()
            process.wait()
            _append(out / booted_job.CONSOLE_NAME, task.console)
        hang = task.exchange / booted_job.HANG_NAME
        how = hang.read_text() if hang.exists() else None
        return Stopped(status, how, status == INTERRUPTED_STATUS)


def _append(source: Path, log: Path) -> None:
    if source.exists():
        with source.open("rb") as new, log.open("ab") as whole:
            shutil.copyfileobj(new, whole)
        source.unlink()
