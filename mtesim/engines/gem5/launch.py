"""Running a simulation in a gem5 process."""

from pathlib import Path

from mtesim.engines import outputs, replay, results
from mtesim.setup import extension
from mtesim.spec import programs
from mtesim.spec.runs import Run
from mtesim.util import processes
from mtesim.util.errors import SimulatorError, UsageError
from mtesim.util.paths import ROOT

ENGINE = "gem5"
CONFIG = ROOT / "configs" / "mte_o3.py"
CLAIMED_OPTION = "--folder-is-claimed"
"""Tells the configuration script that no other run can be using its folder."""
_HOST_MIB = 1024


def check(run: Run) -> None:
    """Refuse a run that gem5 cannot make."""
    if run.workload is None:
        program_of(run)
    if limit := processes.address_space_limit():
        needed = run.machine().count("dram.size_mib") + _HOST_MIB
        if limit >> 20 < needed:
            raise UsageError(
                f"ulimit -v allows {limit >> 20:,} MiB of addresses, and gem5 needs {needed:,} "
                "MiB: raise the limit, or --set a smaller dram.size_mib"
            )


def program_of(run: Run) -> programs.Program:
    """The run's program. gem5 accepts a dynamic program only with --sysroot or --debian."""
    path, root = run.built_executable(), run.root()
    program = programs.inspect(path, allow_dynamic=bool(root))
    run.check_heap(program)
    if linker := program.linker_in(program.find_sysroot(root)):
        programs.inspect(linker)
    return program


def parts() -> list[Path]:
    """The files of ours on which gem5's results depend."""
    return [extension.STAMP, extension.LIBRARY, *sorted(CONFIG.parent.rglob("*.py"))]


def command(binary: Path, run: Run, folder: Path, *extra: str) -> list[str]:
    options = ["--quiet", "--listener-mode=off", f"--outdir={folder}"]
    return [str(binary), *options, str(CONFIG), CLAIMED_OPTION, *extra, *run.arguments()]


def simulate(
    binary: Path,
    run: Run,
    folder: Path,
    stdin: replay.Input = None,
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
