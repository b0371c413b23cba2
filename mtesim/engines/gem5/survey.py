"""Having the quick engine survey a program, and planning gem5's windows from its timeline.

gem5's embedded Python imports this module, so it uses the standard library only.
"""

from dataclasses import replace
from pathlib import Path

from mtesim.engines import results, timeline
from mtesim.engines.gem5 import checkpoints, outside, window_plan
from mtesim.engines.gem5.guest_input import GuestInput
from mtesim.engines.gem5.window_plan import RegionPlan
from mtesim.spec.runs import DEFAULT_MACHINE, Run
from mtesim.util import processes
from mtesim.util.errors import USAGE_STATUS, SimulatorError, UsageError

FOLDER = "survey"


def plan(run: Run, stdin: GuestInput, folder: Path, python: Path | None) -> list[RegionPlan]:
    """`python` has mtesim's environment. A gem5 that the user started uses the checkout's."""
    assert run.sample_error
    python = python or outside.CHECKOUT_PYTHON
    if not python.exists():
        raise UsageError("--sample needs the quick engine: run `mtesim run --engine gem5 --sample`")
    command = [*outside.command(python, "mtesim.engines.survey"), f"--out={folder}"]
    command += _surveyed(run).arguments()
    with (
        stdin.lent() as source,
        processes.start(command, stdin=source, env=outside.environment()) as quick,
    ):
        try:
            status = quick.wait()
        finally:
            quick.kill()
    if status != 0:
        error = UsageError if status == USAGE_STATUS else SimulatorError
        raise error("the quick engine could not survey the program, so gem5 has no windows to time")
    if results.read(folder).ending.cause == "interrupted":
        raise KeyboardInterrupt
    (folder / results.LOG_NAME).unlink()  # It has all of the guest's output.
    return [
        window_plan.choose(stretches, run.sample_error, run.seed)
        for stretches in timeline.read(folder)
    ]


def _surveyed(run: Run) -> Run:
    """Stored windows serve many machines, and must not depend on which one's run came first."""
    plain = replace(run.alone(), profile=False, checkpoints=None)
    if not run.checkpoints:
        return plain
    overrides = checkpoints.visible_keys(run.machine())
    return replace(plain, machine_file=DEFAULT_MACHINE, overrides=overrides, plugins=())
