"""Running a baseline and computing the slowdown, once or for each repetition of a run."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from mtesim.engines import caveats, estimates, rate, trust
from mtesim.engines.results import LOG_NAME, Overhead, Repeat, Result
from mtesim.spec.runs import Run
from mtesim.util.errors import UsageError, say

MTE_OFF, TIMING_OFF = "mte-off", "timing-off"
BASELINE_FOLDER = "baseline"

Simulate = Callable[[Run, Path], Result]
"""Makes a run in a folder, with the input that the first run had."""


def complete(run: Run, result: Result, folder: Path, simulate: Simulate) -> Result:
    """`result` with the slowdown and the repeats that `run` asks for, or a warning of why not."""
    missing = "slowdown" if run.overhead else "spread"
    try:
        _require_success(result, "the program")
        if result.input_lost:
            raise UsageError("its piped input could not be kept; redirect it from a file")
        if run.overhead:
            result = _with_overhead(run.alone(), result, folder, simulate)
        missing = "spread"
        return _with_repeats(run, result, folder, simulate) if run.repeat > 1 else result
    except UsageError as error:
        return _warned(result, f"there is no {missing} to give: {error}")


def _with_overhead(run: Run, result: Result, folder: Path, simulate: Simulate) -> Result:
    """Add the slowdown against a baseline that has MTE off.

    --mte off has no effect on a program that tags its own memory. The baseline of such a program
    is the same run without MTE's timing costs.
    """
    place = folder / BASELINE_FOLDER
    kind, baseline = MTE_OFF, result
    # --explain reads the baseline's profile from the baseline's own folder.
    if run.has_mte or (run.profile and not result.pages_tagged):
        baseline = simulate(run.with_mode("off"), place)
    if baseline.pages_tagged:
        kind = TIMING_OFF
        baseline = simulate(run.without_timing(), place)

    _require_success(baseline, "the baseline", place)
    if why := unequal_work(result, baseline):
        raise UsageError(why)
    found = Overhead(
        kind,
        baseline.cycles,
        result.cycles / baseline.cycles,
        estimates.slowdown_interval(result, baseline),
    )
    programs = rate.with_slowdowns(result, baseline)
    doubts = [
        *caveats.against(result, baseline),
        *caveats.of_platform(baseline),
        *trust.doubts(result),
    ]
    return _warned(replace(result, overhead=found, programs=programs), *doubts)


def unequal_work(result: Result, baseline: Result) -> str | None:
    """Why two runs that both succeeded still give no slowdown."""
    if result.ending.cause == baseline.ending.cause:
        return None
    return "--max-insts stopped one of the run and its baseline, and the other ran to its end"


def _with_repeats(run: Run, result: Result, folder: Path, simulate: Simulate) -> Result:
    repeats = []
    for number, again in enumerate(run.repetitions(), 1):
        made, place = result, folder / f"repeat-{number}"
        if number > 1:
            say(f"mtesim: repeat {number} of {run.repeat}")
            again = replace(again, profile=False)
            made = simulate(again, place)
            _require_success(made, f"repeat {number}", place)
            if run.overhead:
                made = _with_overhead(again, made, place, simulate)
            result = _warned(result, *made.warnings)
        slowdown = made.overhead.slowdown if made.overhead else None
        repeats.append(Repeat(again.seed, again.layout, made.cycles, slowdown))
    return replace(result, repeats=repeats)


def _require_success(result: Result, what: str, folder: Path | None = None) -> None:
    """`folder` has the log of a run whose output the user has not seen."""
    log = f"; see {folder / LOG_NAME}" if folder else ""
    if result.ending.cause not in ("exit", "max-insts"):
        raise UsageError(f"{what} did not finish{log}")
    if result.exit != 0:
        raise UsageError(f"{what} failed, with status {result.exit}{log}")
    if not result.cycles:
        raise UsageError(f"nothing of {what} was measured{log}")


def _warned(result: Result, *warnings: str) -> Result:
    return replace(result, warnings=list(dict.fromkeys([*result.warnings, *warnings])))
