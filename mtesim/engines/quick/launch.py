"""Running a simulation in a QEMU process."""

import fcntl
import os
import signal
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from mtesim.engines import caveats, guest_record, guest_view, thread_shares
from mtesim.engines.outputs import Streams as Streams
from mtesim.engines.quick import endings
from mtesim.engines.quick import job as jobs
from mtesim.engines.results import Result
from mtesim.setup import debian, quick_install
from mtesim.spec import heaps, programs
from mtesim.spec.runs import Run
from mtesim.util import processes
from mtesim.util.errors import SimulatorError, UsageError, unknown
from mtesim.util.version import __version__

ENGINE = "quick"
DEBUG_FLAGS = (
    "Mte",
    "MteCheck",
    "MteStoreCheck",
    "MteCheckSlots",
    "MteForwarding",
    "MtePorts",
    "MteTagOps",
    "MteTagStore",
    "MteLinux",
)

# The stack size and the kernel release are not the host's.
_FIXED_OPTIONS = ("-s", "8M", "-r", "6.12.0")
QEMU_OPTIONS = ("-cpu", f"{quick_install.CPU},sve=off", *_FIXED_OPTIONS)
_SVE_OPTIONS = ("-cpu", quick_install.CPU, *_FIXED_OPTIONS)
_GUEST_BYTES, _FEWEST_GUEST_BYTES, _HOST_BYTES = 64 << 30, 256 << 20, 1 << 30
_BYTES_FOR_SCUDO = 1 << 40  # It reserves 180 GiB in one piece, and QEMU parts the space in thirds.
_COPY = "mtesim-program"
_COPY_AS_MAPPED = f"/memfd:{_COPY} (deleted)"
_FIRST_DESCRIPTOR, _SHORTEST_NAME = 100, 24


@dataclass(frozen=True)
class Simulation:
    """A QEMU that is running."""

    process: subprocess.Popen[bytes]
    job: jobs.Job

    def interrupt(self) -> None:
        """Stop the simulation, keeping what has been measured. A second call kills QEMU."""
        if self.job.is_over:  # A recording is being timed, of which nothing can be kept.
            raise KeyboardInterrupt
        # The signal is for a guest that is blocked in the host, and so cannot see the request.
        number = signal.SIGKILL if self.job.stopping else signal.SIGINT
        self.job.stop()
        self.process.send_signal(number)


Watch = Callable[[Simulation], None]
"""Is called with the running process, and must not wait for its end."""


def check(run: Run) -> programs.Program | None:
    """Refuse a run that this engine cannot make. A workload may yet have to be built."""
    if run.is_rate:
        first, *_ = [check(each) for each, _ in run.programs()]
        return first
    if run.checkpoints and not run.sample_error:
        raise UsageError("only gem5 has checkpoints; the quick engine cannot take --checkpoints")
    for name in filter(None, run.debug_flags.split(",")):
        if name not in DEBUG_FLAGS:
            raise unknown("debug flag of the quick engine", name, DEBUG_FLAGS)
    if run.disk:
        raise UsageError("only gem5 takes --disk; give the quick engine its files with --sysroot")
    if run.kernel:
        return None
    _environment(run)
    guest_bytes()
    if run.workload:
        return None
    program = programs.inspect(run.executable(), allow_dynamic=True)
    program.find_sysroot(run.root())
    run.check_heap(program)
    return program


def guest_bytes(run: Run | None = None) -> int:
    """The guest's address space, all of which QEMU reserves. `ulimit -v` can shrink it."""
    limit = processes.address_space_limit()
    if limit is None:
        return _BYTES_FOR_SCUDO if run and run.heap == heaps.SCUDO else _GUEST_BYTES
    if limit < _HOST_BYTES + _FEWEST_GUEST_BYTES:
        raise UsageError(
            f"ulimit -v allows {limit >> 20:,} MiB of addresses, and the quick engine needs "
            f"{(_HOST_BYTES + _FEWEST_GUEST_BYTES) >> 20:,} MiB or more"
        )
    return min(_GUEST_BYTES, 1 << ((limit - _HOST_BYTES).bit_length() - 1))


def program_of(run: Run) -> programs.Program:
    debian.fetch_for(run)
    return check(run) or programs.inspect(run.built_executable())


def simulate(qemu: Path, run: Run, streams: Streams, watch: Watch | None = None) -> Result:
    """Time every instruction of the run's regions."""
    program = program_of(run)
    return caveats.added(execute(qemu, run, program, streams, watch)[0], run, program)


def common_options(run: Run, streams: Streams, *, has_markers: bool) -> dict[str, object]:
    """The settings under "run." that both of the engine's front ends take."""
    return {
        "cpus": run.cpus,
        "seed": run.seed,
        "skip_insts": run.skip_insts,
        "max_insts": run.max_insts or 0,
        "has_markers": str(has_markers).lower(),
        "profile": str(run.profile).lower(),
        "debug_flags": run.debug_flags,
        "stdin_log": streams.stdin_log or "",
    }


def plugin_option(plugin: Path, job: jobs.Job) -> str:
    return ",".join(part.replace(",", ",,") for part in (f"file={plugin}", f"job={job.folder}"))


def execute(
    qemu: Path,
    run: Run,
    program: programs.Program,
    streams: Streams,
    watch: Watch | None = None,
    more_settings: Sequence[str] = (),
    label: str = ENGINE,
) -> tuple[Result, jobs.Report]:
    """Run QEMU, which the guest knows by `label`. The result lacks its counters' warnings."""
    machine, command = run.machine(), run.command(label)
    versions = {"mtesim": __version__, "qemu": quick_install.qemu_version(qemu)}
    view = guest_view.of(run, program, label)
    options = {
        **common_options(run, streams, has_markers=program.has_markers),
        "hides_terminal": str(run.overhead or run.repeat > 1).lower(),
        "stack_mode": run.stack_mode,
        "sysroot": view.sysroot,
        "executable": view.executable,
        "working_folder": view.working_folder,
        "mounts": len(view.mounts),
        **{f"mount{number}": mount for number, mount in enumerate(view.mounts)},
        "loaded_file": _COPY_AS_MAPPED,
    }
    settings = [*machine.assignments(), *(f"run.{key}={value}" for key, value in options.items())]
    with (
        _in_memory(program.path) as copy,
        jobs.create([*settings, *more_settings, f"run.loaded_descriptor={copy}"]) as job,
    ):
        process = _start(qemu, run, view, copy, job, streams)
        try:
            if watch:
                watch(Simulation(process, job))
            process.wait()
        except BaseException:
            process.kill()
            process.wait()
            raise
        report = job.report({_COPY_AS_MAPPED: str(program.path.resolve())})
        if not report or (report.fields["cause"] == "emulator" and process.returncode >= 0):
            raise SimulatorError(f"QEMU stopped with status {process.returncode} and no result")
        status, ending = endings.interpret(report, process.returncode, job.stopping)
        profile = report.profile_by_file() if run.profile else None
    cramped = (
        f"ulimit -v left the guest {guest_bytes() >> 20:,} MiB of addresses, not "
        f"{_GUEST_BYTES >> 20:,}, so its layout and its cycles differ a little from the usual"
    )
    result = Result(
        engine=ENGINE,
        machine=machine.to_json(),
        mte=run.mte,
        exit=status,
        ending=ending,
        regions=report.regions,
        versions=versions,
        command=command,
        options=run.arguments(),
        workload=run.workload,
        parameters=run.parameters(),
        pages_tagged=int(report.fields["pages_tagged"]),
        peak_pages=int(report.fields["peak_pages"]),
        host_seconds=round(float(report.fields["host_seconds"]), 3),
        profile=profile,
        threads=thread_shares.of(report.threads),
        warnings=[cramped] if guest_bytes() < _GUEST_BYTES else [],
    )
    return guest_record.add(result, report.record), report


@contextmanager
def _in_memory(program: Path) -> Iterator[int]:
    """A descriptor of a copy with no path, since QEMU puts the real path on the guest's stack."""
    with os.fdopen(os.memfd_create(_COPY), "wb") as copy:
        copy.write(program.read_bytes())
        copy.flush()
        descriptor = fcntl.fcntl(copy, fcntl.F_DUPFD_CLOEXEC, _FIRST_DESCRIPTOR)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _start(
    qemu: Path, run: Run, view: guest_view.View, copy: int, job: jobs.Job, streams: Streams
) -> subprocess.Popen[bytes]:
    set_by_option, inherited = _environment(run)
    name, *arguments = view.argv
    plugin = plugin_option(quick_install.PLUGIN, job)
    # The plugin overwrites this path with the guest's name for the program, so leave room.
    room = max(len(os.fsencode(view.executable)), _SHORTEST_NAME)
    executable = f"/proc/self/fd/{copy}".rjust(room, "/")
    options = _SVE_OPTIONS if run.machine()["core.features"] else QEMU_OPTIONS
    command = [
        # -R reserves the guest's address space, so that its addresses do not depend on the host.
        *(str(qemu), *options, "-R", str(guest_bytes(run)), "-seed", str(run.seed)),
        *("-plugin", plugin, *(("-L", view.sysroot) if view.sysroot else ())),
        # QEMU reverses the order of the variables.
        *(word for variable in reversed(set_by_option) for word in ("-E", variable)),
        *("-0", name, executable, *arguments),
    ]
    try:
        return processes.start(
            command,
            env=inherited,
            pass_fds=[copy],
            stdin=streams.stdin,
            stdout=streams.output,
            stderr=streams.output,
        )
    except OSError as error:
        raise UsageError(f"cannot start {qemu}: {error.strerror}") from None


def _environment(run: Run) -> tuple[list[str], dict[str, str]]:
    """QEMU's -E splits at commas, so a variable with a comma is inherited from QEMU instead."""
    variables = run.environment()
    inherited = dict(variable.split("=", 1) for variable in variables if "," in variable)
    for name in inherited:
        if name.startswith(("QEMU_", "LD_", "G_")):
            raise UsageError(f"the quick engine cannot give the guest a {name} with a comma in it")
    return [variable for variable in variables if "," not in variable], inherited
