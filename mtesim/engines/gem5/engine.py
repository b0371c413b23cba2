"""gem5, as the commands use it."""

import signal
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from mtesim.engines import outputs, replay, results
from mtesim.engines.gem5 import checkpoints, launch
from mtesim.engines.gem5.booted import FullSystem
from mtesim.engines.linux import launch as linux_launch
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
        return None if run.kernel or run.is_rate else checkpoints.name_of(run)

    def simulate(
        self,
        run: Run,
        folder: Path,
        stdin: replay.Input = None,
        watch: processes.Watch | None = None,
    ) -> Result:
        if run.kernel:
            with outputs.logged(folder, stdin) as (source, log):
                streams = outputs.Streams(source, log)
                result = linux_launch.simulate(FullSystem(self.binary, watch), run, folder, streams)
            return outputs.store(run, result, folder)
        # A batch fills the cores with runs, so each run keeps to one core.
        options = launch.sampling_options(sys.executable, jobs=1)
        return launch.simulate(self.binary, run, folder, stdin, watch, options)

    def attend(self, run: Run, folder: Path) -> int:
        if run.kernel:
            return self._attend_booted(run, folder)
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

    def _attend_booted(self, run: Run, folder: Path) -> int:
        source = outputs.prepare_attended(run, folder)
        streams = outputs.Streams(stdin_log=outputs.stdin_log(source))
        with ExitStack() as stack:

            def forward_interrupts(process: subprocess.Popen[bytes]) -> None:
                stop = partial(process.send_signal, signal.SIGINT)
                stack.enter_context(processes.on_interrupt(stop))

            gem5 = FullSystem(self.binary, forward_interrupts)
            result = linux_launch.simulate(gem5, run, folder, streams)
        return outputs.conclude(run, result, folder, partial(self.simulate, stdin=source))
