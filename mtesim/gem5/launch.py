"""Running a simulation in a gem5 process."""

from pathlib import Path

from mtesim import outputs, processes, programs, results
from mtesim.errors import SimulatorError
from mtesim.gem5 import extension
from mtesim.paths import ROOT
from mtesim.runs import Run

ENGINE = "gem5"
CONFIG = ROOT / "configs" / "mte_o3.py"


def check(run: Run) -> None:
    """Refuse a run that gem5 cannot make."""
    if run.workload is None:
        program_of(run)


def program_of(run: Run) -> programs.Program:
    """gem5 takes a dynamic program only with a sysroot that was asked for."""
    path, root = run.built_executable(), run.root()
    program = programs.inspect(path, allow_dynamic=bool(root))
    run.check_heap(program)
    if (sysroot := program.find_sysroot(root)) and program.interpreter:
        programs.inspect(sysroot / program.interpreter.lstrip("/"))
    return program


def parts() -> list[Path]:
    """The files that decide what gem5 makes of a run."""
    return [extension.STAMP, extension.LIBRARY, *sorted(CONFIG.parent.rglob("*.py"))]


def command(binary: Path, run: Run, folder: Path, *extra: str) -> list[str]:
    options = ["--quiet", "--listener-mode=off", f"--outdir={folder}"]
    return [str(binary), *options, str(CONFIG), *extra, *run.arguments()]


def simulate(
    binary: Path,
    run: Run,
    folder: Path,
    stdin: Path | None = None,
    watch: processes.Watch | None = None,
) -> results.Result:
    """Run with all output going to the folder's log."""
    with outputs.logged(folder, stdin) as (source, log):
        words = command(binary, run, folder)
        process = processes.start(words, stdin=source, stdout=log, stderr=log)
        if watch:
            watch(process)
        status = process.wait()
        if not (folder / results.FILE_NAME).exists():
            raise SimulatorError(f"gem5 stopped with status {status} and no result")
    return results.read(folder)
