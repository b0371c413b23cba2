"""A run's baseline, and its slowdown against it."""

from collections.abc import Callable

from mtesim.errors import UsageError
from mtesim.results import Overhead, Result
from mtesim.runs import Run

MTE_OFF, TIMING_OFF = "mte-off", "timing-off"


def measure(run: Run, result: Result, simulate: Callable[[Run], Result]) -> Overhead:
    """Run the baseline of `run`, whose own result is `result`.

    The baseline has MTE off. That changes nothing for a program that tags its own memory, so its
    baseline is the same run without MTE's timing costs.
    """
    if result.exit != 0 and result.ending.cause != "exit":
        raise UsageError("the program did not finish")
    run = run.alone()
    kind, baseline = MTE_OFF, result
    # A profile's reader looks for the baseline's own result.
    if run.mte != "off" or (run.profile and not result.pages_tagged):
        baseline = simulate(run.with_mode("off"))
    if baseline.pages_tagged:
        kind = TIMING_OFF
        baseline = simulate(run.without_timing())

    if baseline.exit != result.exit:
        raise UsageError(f"the baseline ended with status {baseline.exit}, not {result.exit}")
    if not baseline.cycles or not result.cycles:
        raise UsageError("nothing was measured")
    return Overhead(kind, baseline.cycles, result.cycles / baseline.cycles)
