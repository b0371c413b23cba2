"""One run, from its command line to its result."""

import argparse
import os
import sys
import time
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import _m5.core
import m5

from mte_parts import fast_forward
from mte_parts import system as systems
from mte_parts.regions import Driver
from mtesim.engines import caveats, guest_record, outputs
from mtesim.engines.gem5 import launch
from mtesim.engines.results import Result
from mtesim.setup import debian, extension, plugin_build
from mtesim.spec import runs
from mtesim.util.arguments import Parser
from mtesim.util.errors import unknown
from mtesim.util.version import __version__


def main(argv: Sequence[str]) -> int:
    """Return the guest's exit status."""
    parser = Parser(prog="mte_o3.py", usage=f"gem5.opt [-d DIR] configs/%(prog)s {runs.USAGE}")
    runs.add_options(parser)
    parser.add_argument(fast_forward.OPTION, type=Path, help=argparse.SUPPRESS)
    parser.add_argument(launch.CLAIMED_OPTION, action="store_true", help=argparse.SUPPRESS)
    run, args = runs.parse(parser, argv)
    debian.fetch_for(run)
    if not args.folder_is_claimed:  # Otherwise mtesim started gem5, and has built them.
        plugin_build.ensure(run.plugins)
    run.machine()
    launch.check(run)
    extension.load()
    if args.make_checkpoint:
        fast_forward.make(run, launch.program_of(run), args.make_checkpoint)
        return 0
    wanted = Path(m5.options.outdir)
    with nullcontext(wanted) if args.folder_is_claimed else outputs.claimed(wanted) as folder:
        return _attend(run, folder)


def _attend(run: runs.Run, folder: Path) -> int:
    source = outputs.prepare_attended(run, folder)

    # Standard output is the guest's alone; whatever gem5 prints goes to standard error.
    host = systems.Host(folder, os.dup(1), outputs.stdin_log(source))
    os.dup2(2, 1)
    sys.stdout.flush()

    # gem5 can build only one system, so a baseline gets a process of its own.
    again = partial(launch.simulate, extension.RUNNING_GEM5.resolve(), stdin=source)
    return outputs.conclude(run, _simulate(run, host), folder, again)


def _simulate(run: runs.Run, host: systems.Host) -> Result:
    machine, program = run.machine(), launch.program_of(run)
    _enable_debug_flags(run.debug_flags)

    with fast_forward.checkpoint_for(run, program) as restored:
        system = systems.build(run, machine, host, program)
        systems.instantiate(system, restored.folder if restored else None)
    systems.start()

    started = time.process_time()
    has_markers = restored.has_markers if restored else program.has_markers
    driver = Driver(system, run, has_markers, systems.core_period(machine), bool(restored))
    status, ending = driver.run()
    profile = {hex(pc): cycles for pc, cycles in sorted(driver.profile.items())}
    result = Result(
        engine=launch.ENGINE,
        machine=machine.to_json(),
        mte=run.mte,
        exit=status,
        ending=ending,
        regions=driver.regions,
        versions={"mtesim": __version__, "gem5": _m5.core.gem5Version},
        command=run.command(launch.ENGINE),
        options=run.arguments(),
        workload=run.workload,
        parameters=run.parameters(),
        pages_tagged=system.workload.pagesTagged(),
        peak_pages=system.workload.peakPages(),
        host_seconds=round(time.process_time() - started, 3),
        profile={str(program.path.resolve()): profile} if run.profile else None,
    )
    return caveats.added(guest_record.add(result, system.workload.record()), run, program)


def _enable_debug_flags(names: str) -> None:
    """gem5's own option is read before the extension's flags exist."""
    flags = _m5.debug.allFlags()
    for name in filter(None, names.split(",")):
        if name not in flags:
            raise unknown("debug flag", name, flags)
        flags[name].enable()
