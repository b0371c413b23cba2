"""One run, from its command line to its result."""

import argparse
import os
import sys
import time
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NoReturn

import _m5.debug
import m5

from mte_parts import booted, fast_forward, rate, recorder, reporting, window
from mte_parts import system as systems
from mte_parts.regions import Driver
from mtesim.engines import caveats, outputs, thread_shares
from mtesim.engines.gem5 import guest_input, launch, outside, sampling
from mtesim.engines.gem5.guest_input import GuestInput
from mtesim.engines.results import Result
from mtesim.setup import debian, extension, plugin_build
from mtesim.spec import runs
from mtesim.util.arguments import Parser
from mtesim.util.errors import UsageError, unknown


def main(argv: Sequence[str]) -> int:
    """Return the guest's exit status."""
    run, args = runs.parse(_parser(), argv)
    if run.kernel and not args.booted_job:
        _hand_over(run)
    debian.fetch_for(run)
    if not args.folder_is_claimed:  # Otherwise mtesim started gem5, and has built them.
        plugin_build.ensure(run.plugins)
    run.machine()
    launch.check(run)
    extension.load()
    wanted = Path(m5.options.outdir)
    if args.make_checkpoint:
        fast_forward.make(run, launch.program_of(run), args.make_checkpoint, args.stdin_log)
        return 0
    if args.record_windows:
        host = systems.Host(wanted, _take_stdout(), args.stdin_log)
        recorder.record(run, host, args.record_windows, args.sampling_jobs)
        return 0
    _enable_debug_flags(run.debug_flags)
    if args.booted_job:
        return booted.main(run, args.booted_job, _take_stdout())
    if args.time_window:
        window.time(run, args.time_window)
        return 0
    with nullcontext(wanted) if args.folder_is_claimed else outputs.claimed(wanted) as folder:
        return _attend(run, folder, args.python, args.sampling_jobs)


def _parser() -> Parser:
    parser = Parser(prog="mte_o3.py", usage=f"gem5.opt [-d DIR] configs/%(prog)s {runs.USAGE}")
    runs.add_options(parser)
    add_hidden = partial(parser.add_argument, help=argparse.SUPPRESS)
    add_hidden(launch.CLAIMED_OPTION, action="store_true")
    add_hidden(launch.JOBS_OPTION, type=int, default=len(os.sched_getaffinity(0)))
    helpers = (launch.MAKE_CHECKPOINT_OPTION, launch.RECORD_OPTION, launch.TIME_WINDOW_OPTION)
    for option in (
        *helpers,
        launch.BOOTED_JOB_OPTION,
        launch.PYTHON_OPTION,
        launch.STDIN_LOG_OPTION,
    ):
        add_hidden(option, type=Path)
    return parser


def _hand_over(run: runs.Run) -> NoReturn:
    """mtesim prepares a booted guest, and then starts this gem5 again."""
    python = outside.CHECKOUT_PYTHON
    if not python.exists():
        raise UsageError("--kernel needs mtesim's set-up: run `mtesim run --engine gem5 --kernel`")
    options = [f"--engine={launch.ENGINE}", f"--out={m5.options.outdir}", *run.arguments()]
    variables = outside.environment() | {"GEM5": str(extension.RUNNING_GEM5.resolve())}
    os.execve(python, [*outside.command(python, "mtesim"), "run", *options], variables)


def _take_stdout() -> int:
    """Standard output is the guest's alone; whatever gem5 prints goes to standard error."""
    descriptor = os.dup(1)
    os.dup2(2, 1)
    sys.stdout.flush()
    return descriptor


def _attend(run: runs.Run, folder: Path, python: Path | None, jobs: int) -> int:
    source = outputs.prepare_attended(run, folder)
    binary, log, stdout_fd = (
        extension.RUNNING_GEM5.resolve(),
        outputs.stdin_log(source),
        _take_stdout(),
    )

    # gem5 can build only one system, so a baseline gets a process of its own.
    options = launch.sampling_options(python, jobs)
    again = partial(launch.simulate, binary, stdin=source, options=options)
    if run.is_rate:
        result = rate.simulate(run, systems.Host(folder, stdout_fd))
        return outputs.conclude(run, result, folder, again)

    is_shared = run.checkpoints or run.sample_error
    with guest_input.kept_in(folder, log) if is_shared else nullcontext(GuestInput(log)) as stdin:
        host = systems.Host(folder, stdout_fd, stdin.log)
        if run.sample_error:
            sampling_host = sampling.Host(binary, python, folder, stdin, stdout_fd, jobs)
            result = sampling.simulate(run, sampling_host) or sampling.timed_whole(
                _simulate(run, host, stdin), run
            )
        else:
            result = _simulate(run, host, stdin)
    result = caveats.added(result, run, launch.program_of(run))
    return outputs.conclude(run, result, folder, again)


def _simulate(run: runs.Run, host: systems.Host, stdin: GuestInput) -> Result:
    machine, program = run.machine(), launch.program_of(run)
    executable = str(program.path.resolve())
    with systems.keeping_folder():
        with fast_forward.checkpoint_for(run, program, stdin, host.stdout_fd) as restored:
            system = systems.build(run, machine, host, program)
            systems.instantiate(system, restored.folder if restored else None)
        systems.start()

        started = time.process_time()
        has_markers = restored.has_markers if restored else program.has_markers
        driver = Driver(system, run, has_markers, systems.core_period(machine), bool(restored))
        status, ending = driver.run()
        seconds = round(time.process_time() - started, 3)

    result = reporting.result_of(run, system, status, ending, driver.regions)
    profile = {hex(pc): cycles for pc, cycles in sorted(driver.profile.items())}
    return replace(
        result,
        host_seconds=seconds,
        threads=thread_shares.of(driver.threads, systems.core_period(machine)),
        profile={executable: profile} if run.profile else None,
        inputs=result.inputs | (restored.inputs if restored else {}),
    )


def _enable_debug_flags(names: str) -> None:
    """gem5's own option is read before the extension's flags exist."""
    flags = _m5.debug.allFlags()
    for name in filter(None, names.split(",")):
        if name not in flags:
            raise unknown("debug flag", name, flags)
        flags[name].enable()
