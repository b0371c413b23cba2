"""Booting Linux for a snapshot, and running a job from one: see mtesim/engines/gem5/booted.py."""

import time
from pathlib import Path
from typing import Any

import m5

from mte_parts import board, memory, quiet, regions
from mte_parts import system as systems
from mtesim.engines.gem5 import booted_job
from mtesim.engines.gem5.booted_job import BootedJob
from mtesim.engines.linux import endings, kernel_symbols
from mtesim.engines.linux.simulator import CODE_NAME, SYMBOLS_NAME
from mtesim.engines.results import Ending
from mtesim.spec.runs import Run

_TICKS_A_SECOND = 10**12
# How often the atomic cores pause, to see whether the guest has hung.
_SLICE_TICKS = _TICKS_A_SECOND // 50


class _GuestFailedError(Exception):
    """The guest has shut down, or with an argument has hung in that way."""


def main(run: Run, folder: Path, stdout_fd: int) -> int:
    job = booted_job.read(folder)
    workload = {"folder": str(folder), "ram_size": f"{job.memory_mib}MiB", "stdout_fd": stdout_fd}
    try:
        (_boot if job.image else _resume)(run, job, folder, workload)
    except _GuestFailedError as failure:
        if failure.args:
            (folder / booted_job.HANG_NAME).write_text(str(failure))
    return 0


def _boot(run: Run, job: BootedJob, folder: Path, workload: dict[str, Any]) -> None:
    loading = board.loading(job, run, folder)
    system = board.make(systems.CHECKPOINT_PERIOD, run.disk, **workload, **loading)
    systems.add_fast_cores(system, run)
    systems.instantiate(system)
    systems.start()
    with quiet.errors_only():
        _fast_forward_through(system, "booting")
        m5.drain()
    snapshot = Path(job.snapshot)
    systems.save(system, snapshot, board.devices_with_state(system))
    code = kernel_symbols.read(folder / SYMBOLS_NAME).physical
    system.workload.dump(code.start, len(code), str(snapshot / CODE_NAME))
    system.workload.finish("booted", time.process_time())


def _resume(run: Run, job: BootedJob, folder: Path, workload: dict[str, Any]) -> None:
    machine = run.machine()
    period = systems.core_period(machine)
    system = board.make(
        period, run.disk, seed=run.seed, tcma1=run.tcma1, stdin_log=job.stdin_log, **workload
    )
    memory.attach_shared_cache(system, machine, run.cpus)
    memory.attach_dram(system, machine)
    systems.add_cores(system, run, machine, start_detailed=False)
    with systems.plainly_named(Path(job.snapshot)) as snapshot:
        systems.instantiate(system, snapshot)
    systems.start()
    _fast_forward_through(system, "setting up")

    started = time.process_time()
    _, ending = _Driver(system, run, job.has_markers, period, restored=False).run()
    seconds = time.process_time() - started
    if ending.cause == "exit":
        if system.fast_cpu[0].switchedOut():
            regions.switch_cores(system, to_detailed=False)
        _fast_forward_through(system, "ending")
    system.workload.finish(ending.cause, seconds)


def _fast_forward_through(system: Any, stage: str) -> None:
    while _stage_of(system) == stage:
        if m5.simulate(_SLICE_TICKS).getCause() == "user interrupt received":
            raise KeyboardInterrupt


def _stage_of(system: Any) -> str:
    """As gem5-ext/fs/booted_linux.hh names them, unless the guest has failed."""
    stage: str = system.workload.stage()
    if stage == "shut down":
        raise _GuestFailedError
    ticks, instructions = system.workload.sinceSignOfLife()
    if hang := endings.hang(ticks / _TICKS_A_SECOND, instructions):
        raise _GuestFailedError(hang)
    return stage


class _Driver(regions.Driver):
    """Runs while the guest is followed. The workload writes the regions to its report."""

    def _ending(self) -> tuple[int, Ending] | None:
        return None if _stage_of(self._system) == "followed" else (0, Ending("exit"))

    def _fast_forward(self) -> Any:
        return m5.simulate(_SLICE_TICKS)

    def _begin_region(self) -> None:
        self._system.workload.beginRegion()
        super()._begin_region()

    def _record(self, cycles: int, instructions: int) -> None:
        self._system.workload.endRegion(cycles, instructions)
