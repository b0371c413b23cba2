"""Running a simulation in a gem5 process."""

import subprocess
from pathlib import Path

from mtesim import results
from mtesim.errors import SimulatorError, UsageError
from mtesim.paths import ROOT
from mtesim.runs import Run

ENGINE = "gem5"
CONFIG = ROOT / "configs" / "mte_o3.py"
LOG = "log.txt"


def prepare(folder: Path) -> None:
    """Make a run's folder, and leave no older result in it to be taken for this run's."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / results.FILE_NAME).unlink(missing_ok=True)
    except OSError as error:
        raise UsageError(f"cannot write results in {folder}: {error.strerror}") from None


def command(binary: Path, run: Run, folder: Path) -> list[str]:
    options = ["--quiet", "--listener-mode=off", f"--outdir={folder}"]
    return [str(binary), *options, str(CONFIG), *run.arguments()]


def simulate(binary: Path, run: Run, folder: Path, stdin: Path | None = None) -> results.Result:
    """Run with all output going to the folder's log."""
    prepare(folder)
    with (folder / LOG).open("wb") as log, (stdin or Path("/dev/null")).open("rb") as source:
        status = subprocess.call(command(binary, run, folder), stdin=source, stdout=log, stderr=log)
    if not (folder / results.FILE_NAME).exists():
        raise SimulatorError(f"gem5 stopped with status {status} and no result; see {folder / LOG}")
    return results.read(folder)
