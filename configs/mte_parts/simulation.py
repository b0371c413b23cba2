"""One run, from its command line to its result."""

import atexit
import os
import sys
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import _m5.core
import m5
from m5 import objects

from mte_parts import quiet
from mte_parts import system as systems
from mte_parts.regions import Driver
from mtesim import __version__, outputs, programs, runs
from mtesim.arguments import Parser
from mtesim.errors import UsageError, unknown
from mtesim.gem5 import extension, launch
from mtesim.paths import ROOT
from mtesim.results import Result


def main(argv: Sequence[str]) -> int:
    """Return the guest's exit status."""
    parser = Parser(prog="mte_o3.py", usage=f"gem5.opt [-d DIR] configs/%(prog)s {runs.USAGE}")
    runs.add_options(parser)
    run, _ = runs.parse(parser, argv)
    launch.check(run)
    extension.load()
    folder = Path(m5.options.outdir)
    stdin_log = outputs.prepare_attended(run, folder)

    # Standard output is the guest's alone; whatever gem5 prints goes to standard error.
    host = systems.Host(folder, os.dup(1), stdin_log)
    os.dup2(2, 1)
    sys.stdout.flush()

    # gem5 can build only one system, so a baseline gets a process of its own.
    again = partial(launch.simulate, extension.RUNNING_GEM5.resolve(), stdin=stdin_log)
    return outputs.conclude(run, _simulate(run, host), folder, again)


def _simulate(run: runs.Run, host: systems.Host) -> Result:
    machine, command = run.machine(), run.command(launch.ENGINE)
    if run.workload and not Path(command[0]).exists():
        raise UsageError(f"the workload {run.workload} is not built: run scons in {ROOT}")
    program = programs.inspect(Path(command[0]))
    _enable_debug_flags(run.debug_flags)

    system = systems.build(run, machine, host, program)
    objects.Root(full_system=False, system=system)
    m5.disableAllListeners()
    m5.options.dot_config = ""  # Drawing the system takes longer than a short run.
    with quiet.no_stdout():
        m5.ticks.fixGlobalFrequency()
    with quiet.errors_only():
        m5.instantiate()
    m5.simulate(0)  # Starts everything up, after which CPUs can be switched.
    atexit.unregister(m5.stats.dump)  # stats.txt is to have one block for each region.

    started = time.process_time()
    driver = Driver(system, run, program.has_markers, systems.core_period(machine))
    status, ending = driver.run()
    return Result(
        engine=launch.ENGINE,
        machine=machine.to_json(),
        mte=run.mte,
        exit=status,
        ending=ending,
        regions=driver.regions,
        versions={"mtesim": __version__, "gem5": _m5.core.gem5Version},
        command=command,
        options=run.arguments(),
        workload=run.workload,
        parameters=run.parameters(),
        pages_tagged=system.workload.pagesTagged(),
        host_seconds=round(time.process_time() - started, 3),
    )


def _enable_debug_flags(names: str) -> None:
    """gem5's own option is read before the extension's flags exist."""
    flags = _m5.debug.allFlags()
    for name in filter(None, names.split(",")):
        if name not in flags:
            raise unknown("debug flag", name, flags)
        flags[name].enable()
