"""gem5, as the commands use it."""

import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

from mtesim import results
from mtesim.errors import USAGE_STATUS, SimulatorError
from mtesim.gem5 import extension, launch
from mtesim.results import Result
from mtesim.runs import Run


@dataclass(frozen=True)
class Gem5Engine:
    binary: Path
    name = launch.ENGINE

    @property
    def parts(self) -> list[Path]:
        configs = sorted(launch.CONFIG.parent.rglob("*.py"))
        return [extension.STAMP, extension.LIBRARY, *configs]

    def simulate(self, run: Run, folder: Path, stdin: Path | None = None) -> Result:
        return launch.simulate(self.binary, run, folder, stdin)

    def attend(self, run: Run, folder: Path) -> int:
        results.prepare(folder)
        with subprocess.Popen(launch.command(self.binary, run, folder)) as process:
            # gem5 answers an interrupt by writing what it has, so pass it on and wait for that.
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, lambda *_: process.send_signal(signal.SIGINT))
            status = process.wait()
        if status != USAGE_STATUS and not (folder / results.FILE_NAME).exists():
            raise SimulatorError(f"gem5 stopped with status {status} and no result")
        return status
