"""Running a simulation in a gem5 process."""

import subprocess
from pathlib import Path

from mtesim import outputs, programs, results
from mtesim.errors import SimulatorError, UsageError
from mtesim.paths import ROOT
from mtesim.runs import Run

ENGINE = "gem5"
CONFIG = ROOT / "configs" / "mte_o3.py"


def check(run: Run) -> None:
    """Refuse a run that gem5 cannot make."""
    if run.machine()["core.in_order"]:
        raise UsageError("gem5 has no in-order core with MTE; use --engine quick")
    if run.workload is None:
        programs.inspect(Path(run.words[0]))


def command(binary: Path, run: Run, folder: Path) -> list[str]:
    options = ["--quiet", "--listener-mode=off", f"--outdir={folder}"]
    return [str(binary), *options, str(CONFIG), *run.arguments()]


def simulate(binary: Path, run: Run, folder: Path, stdin: Path | None = None) -> results.Result:
    """Run with all output going to the folder's log."""
    with outputs.logged(folder, stdin) as (source, log):
        status = subprocess.call(command(binary, run, folder), stdin=source, stdout=log, stderr=log)
        if not (folder / results.FILE_NAME).exists():
            raise SimulatorError(f"gem5 stopped with status {status} and no result")
    return results.read(folder)
