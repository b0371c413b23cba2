"""Reaching the first region by way of a checkpoint, and making one."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import m5

from mte_parts import quiet
from mte_parts import system as systems
from mtesim.engines.gem5 import checkpoints, launch
from mtesim.engines.gem5.checkpoints import Outcome
from mtesim.setup import extension
from mtesim.spec.programs import Program
from mtesim.spec.runs import Run
from mtesim.util import processes
from mtesim.util.errors import SimulatorError

OPTION = "--make-checkpoint"


@dataclass(frozen=True)
class Checkpoint:
    folder: str
    has_markers: bool


@contextmanager
def checkpoint_for(run: Run, program: Program) -> Iterator[Checkpoint | None]:
    """The checkpoint to restore, if any. It stays locked until the block ends."""
    if not run.checkpoints or not (program.has_markers or run.skip_insts):
        yield None
        return
    store = Path(run.checkpoints)
    with checkpoints.entry(store, run, lambda into: _make_apart(run, into)) as (folder, outcome):
        if outcome.refusal:
            print(
                f"mtesim: running with no checkpoint: before its first region, {outcome.refusal}",
                file=sys.stderr,
            )
            yield None
        else:
            with _plainly_named(folder) as name:
                yield Checkpoint(name, outcome.has_markers)


def make(run: Run, program: Program, folder: Path) -> None:
    """Fast-forward in this process, and fill the folder."""
    sources = checkpoints.sources_of(run)
    system = systems.build_for_checkpoint(run, systems.Host(Path(m5.options.outdir)), program)
    root = systems.instantiate(system)
    systems.start()
    outcome = _reach_region(system, run, program.has_markers)
    if not outcome.refusal:
        cpus = [part for cpu in system.fast_cpu for part in cpu.descendants()]
        saved = [root, system.process, system.mte, system.workload, system.warmer, *cpus]
        with quiet.errors_only(), _plainly_named(folder) as name:
            system.workload.checkpoint(name, [part.path() for part in saved])
    checkpoints.seal(folder, sources, run, outcome)


def _make_apart(run: Run, folder: Path) -> None:
    """Use a second gem5, since one process can build only one system. Its output is a pipe."""
    print(f"mtesim: making a checkpoint in {run.checkpoints}", file=sys.stderr, flush=True)
    scratch = folder / "m5out"
    command = launch.command(extension.RUNNING_GEM5.resolve(), run, scratch, f"{OPTION}={folder}")
    process = processes.start(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    try:
        sys.stderr.write(process.communicate()[0].decode(errors="replace"))
    finally:
        process.kill()
        process.wait()
    if process.returncode != 0:
        raise SimulatorError(f"gem5 stopped with status {process.returncode} while making {folder}")
    shutil.rmtree(scratch)


def _reach_region(system: Any, run: Run, has_markers: bool) -> Outcome:
    mte, wanted, drained = system.mte, not has_markers, False
    mte.pauseAtInstruction(run.skip_insts)
    while not (ending := system.workload.ending()):
        for begins in mte.takeMarkers():
            has_markers, wanted = True, begins
        if not wanted or mte.instructions() < run.skip_insts:
            drained = False
            if m5.simulate().getCause() == "user interrupt received":
                raise KeyboardInterrupt
        elif drained:
            return Outcome(system.workload.obstacle(), has_markers)
        else:
            m5.drain()  # Draining may run a few instructions, and so pass a marker.
            drained = True
    return Outcome(ending.get("reason") or "it ends")


@contextmanager
def _plainly_named(folder: Path) -> Iterator[str]:
    """gem5 takes the name of a checkpoint's folder for a printf format."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{descriptor}"
    finally:
        os.close(descriptor)
