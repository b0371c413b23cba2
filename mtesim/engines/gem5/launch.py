"""Running a simulation in a gem5 process."""

import shutil
from collections.abc import Sequence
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
JOBS_OPTION, PYTHON_OPTION, STDIN_LOG_OPTION = "--sampling-jobs", "--python", "--stdin-log"
MAKE_CHECKPOINT_OPTION, BOOTED_JOB_OPTION = "--make-checkpoint", "--booted-job"
RECORD_OPTION, TIME_WINDOW_OPTION = "--record-windows", "--time-window"
"""These options start the configuration script as a helper of another process."""
WINDOWS_FOLDER = "windows"
"""Where a sampled run keeps its temporary checkpoints, within its folder."""
_HOST_MIB, _MOST_PROCESSES = 1024, 32


def check(run: Run) -> None:
    """Refuse a run that gem5 cannot make."""
    if run.kernel and run.sample_error:
        raise UsageError("under --kernel, only the quick engine samples; use --max-insts in gem5")
    if run.is_rate:
        _check_rate_run(run)
    for each, _ in run.programs():
        if each.workload is None and not run.kernel:
            program_of(each)
    if limit := processes.address_space_limit():
        needed = memory_parts(run) * run.machine().count("dram.size_mib") + _HOST_MIB
        if limit >> 20 < needed:
            raise UsageError(
                f"ulimit -v allows {limit >> 20:,} MiB of addresses, and gem5 needs {needed:,} "
                "MiB: raise the limit, or --set a smaller dram.size_mib"
            )


def _check_rate_run(run: Run) -> None:
    if run.sample_error or run.checkpoints:
        raise UsageError(
            "gem5 neither samples nor checkpoints a rate run; use --max-insts, or --engine quick"
        )
    if run.cores > _MOST_PROCESSES:
        raise UsageError(
            f"gem5 runs {_MOST_PROCESSES} processes at most, not {run.cores}; use --engine quick"
        )
    if len(sysroots_of(run)) > 1:
        raise UsageError("in gem5, the dynamic programs of a mix must have the same sysroot")


def sysroots_of(run: Run) -> set[Path]:
    """Those of the run's dynamic programs."""
    own = (each for each, _ in run.programs() if not each.workload)
    return set(filter(None, (program_of(each).find_sysroot(each.root()) for each in own)))


def memory_parts(run: Run) -> int:
    """Memory is this many times dram.size_mib, as in model/uarch/memory_share.hh."""
    return 1 << (run.cores - 1).bit_length() if run.is_rate else 1


def program_of(run: Run) -> programs.Program:
    """The run's program."""
    path, root = run.built_executable(), run.root()
    program = programs.inspect(path, allow_dynamic=True)
    run.check_heap(program)
    if linker := program.linker_in(program.find_sysroot(root)):
        programs.inspect(linker)
    return program


def parts() -> list[Path]:
    """The files of ours on which gem5's results depend."""
    scripts = [*sorted(CONFIG.parent.rglob("*.py")), *sorted(Path(__file__).parent.glob("*.py"))]
    return [extension.STAMP, extension.LIBRARY, *scripts]


def command(binary: Path, run: Run, folder: Path, *extra: str) -> list[str]:
    options = ["--quiet", "--listener-mode=off", f"--outdir={folder}"]
    return [str(binary), *options, str(CONFIG), CLAIMED_OPTION, *extra, *run.arguments()]


def input_options(log: Path | None) -> list[str]:
    """For a helper that shares this process's standard input."""
    return [f"{STDIN_LOG_OPTION}={log}"] if log else []


def sampling_options(python: Path | str | None, jobs: int | None) -> list[str]:
    """The interpreter for a sampled run's survey, and how many simulators may run at once."""
    values = {PYTHON_OPTION: python, JOBS_OPTION: jobs}
    return [f"{option}={value}" for option, value in values.items() if value]


def simulate(
    binary: Path,
    run: Run,
    folder: Path,
    stdin: replay.Input = None,
    watch: processes.Watch | None = None,
    options: Sequence[str] = (),
) -> results.Result:
    """Run with all output going to the folder's log."""
    with outputs.logged(folder, stdin) as (source, log):
        words = command(binary, run, folder, *options)
        process = processes.start(words, stdin=source, stdout=log, stderr=log)
        try:
            if watch:
                watch(process)
            status = process.wait()
        finally:
            process.kill()
            process.wait()
            shutil.rmtree(folder / WINDOWS_FOLDER, ignore_errors=True)  # A killed run leaves it.
        if not (folder / results.FILE_NAME).exists():
            raise SimulatorError(f"gem5 stopped with status {status} and no result")
    return results.read(folder)
