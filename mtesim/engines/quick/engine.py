"""The quick engine, as the commands use it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from mtesim.engines import outputs, replay
from mtesim.engines.linux import launch as linux_launch
from mtesim.engines.quick import launch, progress, rate, recordings, sampled
from mtesim.engines.quick.booted import SystemEmulator
from mtesim.engines.results import Result
from mtesim.setup import quick_install
from mtesim.spec.runs import Run
from mtesim.util import digests
from mtesim.util.processes import Watch


@dataclass(frozen=True)
class Quick:
    qemu: Path
    name = launch.ENGINE

    @property
    def parts(self) -> list[Path]:
        return [self.qemu, quick_install.PLUGIN, quick_install.REPLAY]

    def checkpoint_of(self, run: Run) -> str | None:
        return None if run.kernel else recordings.name_of(run)

    def simulate(
        self, run: Run, folder: Path, stdin: replay.Input = None, watch: Watch | None = None
    ) -> Result:
        def started(simulation: launch.Simulation) -> None:
            if watch:
                watch(simulation.process)

        with outputs.logged(folder, stdin) as (source, log):
            streams = launch.Streams(source, log)
            if run.kernel:
                result = linux_launch.simulate(SystemEmulator(started), run, folder, streams)
            elif run.sample_error or run.is_rate:
                name = _name_of(stdin) if run.checkpoints else ""
                watches = sampled.Watches(started, watch)
                result = _replayer(run)(self.qemu, run, folder, streams, watches, name)
            else:
                result = launch.simulate(self.qemu, run, streams, started)
        return outputs.store(run, result, folder)

    def attend(self, run: Run, folder: Path) -> int:
        source = outputs.prepare_attended(run, folder)
        streams = launch.Streams(stdin_log=outputs.stdin_log(source))
        with progress.attending(run) as watch:
            if run.kernel:
                result = linux_launch.simulate(SystemEmulator(watch), run, folder, streams)
            elif run.sample_error or run.is_rate:
                result = _replayer(run)(self.qemu, run, folder, streams, sampled.Watches(watch))
            else:
                result = launch.simulate(self.qemu, run, streams, watch)
        return outputs.conclude(run, result, folder, partial(self.simulate, stdin=source))


def _replayer(run: Run) -> Callable[..., Result]:
    """For a run that is recorded first, and timed afterwards."""
    return rate.simulate if run.is_rate else sampled.simulate


def _name_of(stdin: replay.Input) -> str:
    """Equal only for inputs that are the same."""
    if isinstance(stdin, replay.SameFile):
        status = stdin.status
        return repr((stdin.offset, status.st_dev, status.st_ino, status.st_mtime_ns))
    if isinstance(stdin, replay.Recording):
        return f"piped {digests.of_file(stdin.log)}"
    return digests.of_file(stdin) if stdin else ""
