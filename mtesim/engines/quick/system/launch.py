"""Running a simulation under a kernel, from a snapshot."""

import shutil
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

from mtesim.engines import caveats, estimates, guest_record
from mtesim.engines.linux import boot as booting
from mtesim.engines.linux import code_pages, endings, guest_files, job_archive
from mtesim.engines.quick import job as jobs
from mtesim.engines.quick import launch
from mtesim.engines.quick.system import emulator, findings, snapshots
from mtesim.engines.results import FILES_NAME, Ending, Result, System
from mtesim.setup import apt, debian, debian13, host_tools
from mtesim.spec import programs, workloads
from mtesim.spec.run_options import DEFAULT_SAMPLE_ERROR
from mtesim.spec.runs import Run
from mtesim.util.errors import INTERRUPTED_STATUS, SimulatorError, UsageError
from mtesim.util.version import __version__

# The instructions between a core's windows, at the default --sample-error, and the least.
_WINDOW_GAP, _LEAST_GAP, _LARGEST_GAP = 200_000, 10_000, 2_000_000


@dataclass(frozen=True)
class _Simulation(launch.Simulation):
    def interrupt(self) -> None:
        """The plugin reports if it can. Otherwise `emulator.wait` soon gives up on it."""
        self.job.stop()


def prepare(run: Run) -> None:
    """Refuse a run that cannot be made, and download what the run needs."""
    if run.checkpoints:
        raise UsageError(
            "the quick engine keeps its own snapshots under --kernel, and takes no --checkpoints"
        )
    if run.is_server and run.compiler != workloads.COMPILERS[0]:
        raise UsageError(f"the server workloads are built only with {workloads.COMPILERS[0]}")
    guest_files.of(run)
    booting.of(run)
    booting.commands()
    host_tools.root()


def simulate(run: Run, folder: Path, streams: launch.Streams, watch: launch.Watch) -> Result:
    debian.fetch_for(run)
    files, boot = guest_files.of(run), booting.of(run)
    program = (
        programs.inspect(run.executable(), allow_dynamic=True) if run.workload else files.program
    )
    inputs = guest_record.states_of(files.users)
    console = folder / endings.CONSOLE_NAME
    (folder / FILES_NAME).unlink(missing_ok=True)
    snapshot = snapshots.ensure(run, boot, console)
    shutil.copyfile(snapshot.console, console)
    options = {
        **launch.common_options(run, streams, has_markers=bool(program and program.has_markers)),
        "boots": "false",
        "start_ns": snapshot.nanoseconds,
        "window_gap": _window_gap(run),
    }
    with emulator.job_for(run, boot, options) as job:
        stdin = streams.stdin or 0
        source = stdin if isinstance(stdin, int) else stdin.fileno()
        job_archive.write(job.folder / job_archive.NAME, run, files, launch.ENGINE, source)
        with emulator.started(
            boot,
            job,
            console,
            ["-monitor", "none", "-incoming", f"file:{snapshot.state.name}"],
            stdin=source,
            stdout=streams.output,
            stderr=streams.output,
            cwd=snapshot.folder,
        ) as qemu:
            watch(_Simulation(qemu, job))
            hang = emulator.wait(qemu, job)
        found = findings.read(job.entries() or _without_report(qemu, job, hang, console))
        if (job.folder / FILES_NAME).exists():
            shutil.move(job.folder / FILES_NAME, folder / FILES_NAME)
        metrics = _metrics_in(job.folder / "metrics")

    status, ending, profile = _outcome(run, found, files, snapshot)
    mean_skew, most_skew = found.numbers("skew") or (0, 0)
    result = Result(
        engine=launch.ENGINE,
        machine=run.machine().to_json(),
        mte=run.mte,
        exit=status,
        ending=ending,
        regions=[region.exactly() for region in found.regions],
        versions=_versions(run, snapshot),
        command=run.command(launch.ENGINE),
        options=run.arguments(),
        workload=run.workload,
        parameters=run.parameters(),
        pages_tagged=int(found.fields.get("pages_tagged", 0)),
        peak_pages=int(found.fields.get("peak_pages", 0)),
        host_seconds=round(float(found.fields.get("host_seconds", 0)), 3),
        profile=profile,
        system=System(run.cpus, found.shares(), mean_skew, most_skew, metrics),
    )
    if run.sample_error:
        regions = [region.estimated() for region in found.regions]
        result = estimates.attach(result, regions, run.sample_error)
    result = replace(guest_record.add(result, found.record), inputs=inputs)
    return caveats.added(result, run, program)


def _window_gap(run: Run) -> int:
    """0 if every instruction is timed. The margin goes with the root of the gap."""
    if not run.sample_error:
        return 0
    gap = _WINDOW_GAP * (run.sample_error / DEFAULT_SAMPLE_ERROR) ** 2
    return round(min(max(gap, _LEAST_GAP), _LARGEST_GAP))


def _without_report(
    qemu: subprocess.Popen[bytes], job: jobs.Job, hang: str | None, console: Path
) -> list[tuple[str, str]]:
    if job.stopping:
        return [("cause", "interrupted")]
    if hang:
        raise endings.failure(console, f"the guest hung: {hang}")
    if qemu.returncode == 0:
        raise endings.failure(console, "the guest shut down before its program had ended")
    raise SimulatorError(f"QEMU stopped with status {qemu.returncode} and no result")


def _outcome(
    run: Run, found: findings.Findings, files: guest_files.GuestFiles, snapshot: snapshots.Snapshot
) -> tuple[int, Ending, dict[str, dict[str, int]] | None]:
    """The exit status, the ending and the profile."""
    cause, (wait_status,) = found.fields["cause"], found.numbers("wait_status") or [0]
    candidates = [*files.users, *files.copied.values(), *booting.commands().values()]
    is_needed = run.profile or wait_status
    code = code_pages.CodePages(found.pages, candidates if is_needed else [], snapshot.kernel_elf)
    profile = code.profile(found.profile) if run.profile else None
    if cause != "exit":
        return INTERRUPTED_STATUS if cause == "interrupted" else 0, Ending(cause), profile
    fault = None
    if wait_status and "fault" in found.fields:
        pc, physical, syndrome, address, is_asynchronous = found.numbers("fault")
        fault = endings.Fault(
            pc, code.symbol_at(physical), syndrome, address, bool(is_asynchronous)
        )
    return *endings.interpret(wait_status, fault), profile


def _metrics_in(path: Path) -> dict[str, float]:
    lines = path.read_text().splitlines() if path.exists() else []
    return {name: float(value) for name, value in map(str.split, lines)}


def _versions(run: Run, snapshot: snapshots.Snapshot) -> dict[str, str]:
    versions = {"mtesim": __version__, "qemu": host_tools.qemu_version(), "linux": snapshot.linux}
    if run.workload and (packages := workloads.load(run.workload).packages):
        known = apt.versions_in(debian13.sysroot(packages))
        versions |= {name: known[name] for name in packages}
    return versions
