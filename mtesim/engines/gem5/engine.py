"""gem5, as the commands use it."""

import signal
import sys
from dataclasses import dataclass
from pathlib import Path

from mtesim.engines import replay, results
from mtesim.engines.gem5 import checkpoints, launch
from mtesim.engines.results import Result
from mtesim.spec.runs import Run
from mtesim.util import processes
from mtesim.util.errors import INTERRUPTED_STATUS, USAGE_STATUS, SimulatorError


@dataclass(frozen=True)
class Gem5Engine:
    binary: Path
    name = launch.ENGINE

    @property
    def parts(self) -> list[Path]:
        return launch.parts()

    def checkpoint_of(self, run: Run) -> str | None:
        return checkpoints.name_of(run)

    def simulate(
        self,
        run: Run,
        folder: Path,
        stdin: replay.Input = None,
        watch: processes.Watch | None = None,
    ) -> Result:
        # A batch fills the cores with runs, so each run keeps to one core.
        options = launch.sampling_options(sys.executable, jobs=1)
        return launch.simulate(self.binary, run, folder, stdin, watch, options)

    def attend(self, run: Run, folder: Path) -> int:
        results.prepare(folder)
        options = launch.sampling_options(sys.executable, jobs=None)
        with (
            processes.start(launch.command(self.binary, run, folder, *options)) as process,
            # gem5 answers SIGINT by writing a partial result, so forward the signal and wait.
            processes.on_interrupt(lambda: process.send_signal(signal.SIGINT)),
        ):
            status = process.wait()
        explained = status in (USAGE_STATUS, INTERRUPTED_STATUS)
        if not explained and not (folder / results.FILE_NAME).exists():
            raise SimulatorError(f"gem5 stopped with status {status} and no result")
        return status
