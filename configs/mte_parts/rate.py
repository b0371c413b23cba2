"""A rate run: a system with a process on each core, and its result."""

import os
import statistics
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import _m5.loader
from m5 import objects

from mte_parts import memory, reporting
from mte_parts import system as systems
from mte_parts.rate_regions import Copy, RateDriver
from mtesim.engines import caveats, guest_view, rate, replay
from mtesim.engines.gem5 import launch
from mtesim.engines.results import Region, Result
from mtesim.setup import extension
from mtesim.spec.runs import Run

_FIRST_PID = 100


def simulate(run: Run, host: systems.Host) -> Result:
    with systems.keeping_folder():
        system = _build(run, host)
        systems.instantiate(system)
        systems.start()

        cpus = iter(range(run.cores))
        groups = []
        for each, count in run.programs():
            marked = launch.program_of(each).has_markers
            groups.append([Copy(system.workload, next(cpus), each, marked) for _ in range(count)])
        copies = [copy for group in groups for copy in group]
        driver = RateDriver(system, run, copies, systems.core_period(run.machine()))
        started = time.process_time()
        driver.run_all()
        seconds = round(time.process_time() - started, 3)

    own = [
        _result_of(each, system, group)
        for (each, _), group in zip(run.programs(), groups, strict=True)
    ]
    return replace(rate.combined(run, own), regions=driver.regions, host_seconds=seconds)


def _build(run: Run, host: systems.Host) -> Any:
    mte, machine = extension.load(), run.machine()
    system = systems.clocked(objects.System, systems.core_period(machine))
    memory.attach_shared_cache(system, machine, run.cores)
    memory.attach_dram(system, machine, launch.memory_parts(run))

    # The copies of a program read a pipe through a log, so that each gets all of it.
    source = replay.of_stdin(host.folder)
    log = source.log if isinstance(source, replay.Recording) else None
    if log:
        log.write_bytes(b"")
    nothing = os.open(os.devnull, os.O_RDWR)
    processes: list[Any] = []
    guests, views = [], []
    for number, (each, copies) in enumerate(run.programs()):
        program = launch.program_of(each)
        views.append(view := guest_view.of(each, program, launch.ENGINE))
        (folder := host.folder / f"program-{number + 1}").mkdir(exist_ok=True)
        executable = program.loadable(folder)
        if not any(folder.iterdir()):
            folder.rmdir()
        for copy in range(copies):
            processes.append(systems.process_of(each, view, executable))
            processes[-1].pid = _FIRST_PID + len(processes) - 1
            guest = mte.MteRateGuest(
                seed=each.seed,
                stack_mode=each.stack_mode,
                mounts=view.mounts,
                guest_executable=view.executable,
                stdin_fd=nothing if number else _own_input(source),
                stdout_fd=nothing if copy else host.stdout_fd,
                stderr_fd=nothing if copy else 2,
            )
            guests.append(guest)

    sysroot = max(view.sysroot for view in views)
    if sysroot:
        _m5.loader.setInterpDir(sysroot)
    system.processes = processes
    system.workload = mte.MteRateLinux(
        guests=guests,
        sysroot=sysroot,
        guest_cwd=views[0].working_folder,
        stdin_log=str(log or ""),
        remote_gdb_port=0,
    )
    systems.add_cores(system, run, machine, start_detailed=False)
    return system


def _own_input(source: replay.SameFile | replay.Recording) -> int:
    """A descriptor of standard input. That of a file has its own position."""
    if isinstance(source, replay.Recording):
        return 0
    descriptor = os.open("/proc/self/fd/0", os.O_RDONLY)
    os.lseek(descriptor, source.offset, os.SEEK_SET)
    return descriptor


def _result_of(run: Run, system: Any, copies: Sequence[Copy]) -> Result:
    """The result of a program's mean copy."""
    status, ending = max(filter(None, (copy.outcome for copy in copies)), key=lambda o: o[0])
    regions = [_mean(same) for same in zip(*(copy.regions for copy in copies), strict=False)]
    kernel, cpu = system.workload, copies[0].cpu
    progress = kernel.progressOf(cpu)
    usage = reporting.Usage(progress["pages_tagged"], progress["peak_pages"], kernel.recordOf(cpu))
    result = reporting.result_with(run, usage, status, ending, regions)
    return caveats.added(result, run, launch.program_of(run))


def _mean(regions: Sequence[Region]) -> Region:
    total = sum((Counter(region.counters) for region in regions), Counter[str]())
    return Region(
        round(statistics.fmean(region.cycles for region in regions)),
        round(statistics.fmean(region.instructions for region in regions)),
        {name: round(count / len(regions)) for name, count in total.items()},
    )
