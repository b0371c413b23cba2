"""The quick engine, as the commands use it."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from mtesim import outputs
from mtesim.processes import Watch
from mtesim.quick import install, launch, progress
from mtesim.results import Result
from mtesim.runs import Run


@dataclass(frozen=True)
class Quick:
    qemu: Path
    name = launch.ENGINE

    @property
    def parts(self) -> list[Path]:
        return [self.qemu, install.PLUGIN]

    def checkpoint_of(self, run: Run) -> str | None:
        return None

    def simulate(
        self, run: Run, folder: Path, stdin: Path | None = None, watch: Watch | None = None
    ) -> Result:
        def started(simulation: launch.Simulation) -> None:
            if watch:
                watch(simulation.process)

        with outputs.logged(folder, stdin) as (source, log):
            result = launch.simulate(self.qemu, run, launch.Streams(source, log), started)
        result.write(folder)
        return result

    def attend(self, run: Run, folder: Path) -> int:
        stdin_log = outputs.prepare_attended(run, folder)
        with progress.attending() as watch:
            result = launch.simulate(self.qemu, run, launch.Streams(stdin_log=stdin_log), watch)
        return outputs.conclude(run, result, folder, partial(self.simulate, stdin=stdin_log))
