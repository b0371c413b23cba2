"""Timing one window of a sampled run, from its checkpoint and its journal."""

from pathlib import Path
from typing import Any

import m5

from mte_parts import regions
from mte_parts import system as systems
from mtesim.engines.gem5 import launch, window_files
from mtesim.engines.gem5.window_estimates import Timing
from mtesim.spec.runs import Run


def time(run: Run, folder: Path) -> None:
    machine, window = run.machine(), window_files.read_window(folder).window
    host = systems.Host(Path(m5.options.outdir))
    system = systems.build(run, machine, host, launch.program_of(run), restored=True)
    system.workload.journal = str(folder / window_files.JOURNAL_NAME)
    with systems.plainly_named(folder) as name:
        systems.instantiate(system, name)
    systems.start()
    regions.switch_cores(system, to_detailed=True)

    # The log has warmed the caches and the TLBs. This warms the predictors and the prefetchers.
    mte = system.mte
    is_in_region = _advance(system, window.warm_up)
    m5.stats.reset()
    tick, instructions = m5.curTick(), mte.instructions()
    if is_in_region:
        left = run.max_insts and max(0, run.max_insts - window.start - window.warm_up)
        _advance(system, min((n for n in (window.length, left) if n is not None), default=None))
    timing = Timing(
        instructions=mte.instructions() - instructions,
        cycles=(m5.curTick() - tick) // systems.core_period(machine),
        counters=mte.counterValues(),
        profile={hex(pc): cycles for pc, cycles in mte.takeProfile().items()},
        diverged=system.workload.hasDiverged(),
    )
    window_files.write_timing(host.folder, timing)


def _advance(system: Any, count: int | None) -> bool:
    """Run so many instructions, or else to the region's end. Return whether the region goes on."""
    mte = system.mte
    goal = None if count is None else mte.instructions() + count
    mte.pauseAtInstruction(goal or 0)
    while not (system.workload.ending() or mte.takeMarkers()):
        if goal is not None and mte.instructions() >= goal:
            return True
        m5.simulate()
    return False
