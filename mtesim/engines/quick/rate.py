"""A rate run: execute and record each program once, and then time all the copies together."""

import subprocess
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from mtesim.engines import caveats, estimates, rate
from mtesim.engines.estimates import SampledRegion
from mtesim.engines.quick import launch, sampled, windows
from mtesim.engines.quick.recordings import Recording
from mtesim.engines.results import Result
from mtesim.spec.runs import Run
from mtesim.util.errors import say

_MANY_PROCESSES = 16


def simulate(
    qemu: Path,
    run: Run,
    folder: Path,
    streams: launch.Streams,
    watches: sampled.Watches,
    stdin_name: str = "",
) -> Result:
    """Only the first program has the run's standard input."""
    runs = [each for each, _ in run.programs()]
    programs = [launch.program_of(each) for each in runs]
    with ExitStack() as stack:
        recordings: list[Recording] = []
        for each, program in zip(runs, programs, strict=True):
            # Two runs that each held one stored recording could wait for each other's.
            unshared = replace(each, checkpoints=None) if recordings else each
            recording = stack.enter_context(
                sampled.recording_of(qemu, unshared, program, folder, streams, watches, stdin_name)
            )
            if recording.result.ending.cause == "interrupted":
                return replace(recording.result, regions=[], options=run.arguments())
            recordings.append(recording)
            streams = launch.Streams(subprocess.DEVNULL, streams.output)
        if not streams.output and run.cores >= _MANY_PROCESSES:
            say(f"mtesim: timing {run.cores} processes")
        log = streams.output.fileno() if streams.output else None
        timings = windows.time_together([r.folder for r in recordings], run, log, watches.timing)

    regions = list(map(sampled.regions_of, recordings, timings))
    own = [
        caveats.added(_with_regions(replace(made.result, mte=each.mte), its, run), each, program)
        for each, program, made, its in zip(runs, programs, recordings, regions, strict=True)
    ]
    whole = [
        _side_by_side(
            [
                _all_copies(its[number], copies, timing.lags[number])
                for its, (_, copies), timing in zip(regions, run.programs(), timings, strict=True)
                if number < len(its)
            ]
        )
        for number in range(max(map(len, regions)))
    ]
    seconds = timings[0].host_seconds + sum(result.host_seconds for result in own)
    return _with_regions(
        replace(rate.combined(run, own), host_seconds=round(seconds, 3)), whole, run
    )


def _with_regions(result: Result, regions: Sequence[SampledRegion], run: Run) -> Result:
    result = replace(result, machine=run.machine().to_json())
    result = estimates.attach(result, regions, run.sample_error or 0)
    if run.sample_error:
        return result
    exact = [replace(region, sampling=None) for region in result.regions]
    return replace(result, regions=exact, sampling=None)


def _all_copies(one: SampledRegion, copies: int, lag: float) -> SampledRegion:
    return replace(
        one,
        instructions=copies * one.instructions,
        cycles=replace(one.cycles, total=one.cycles.total + lag),
        counters={name: count.times(copies) for name, count in one.counters.items()},
    )


def _side_by_side(programs: Sequence[SampledRegion]) -> SampledRegion:
    longest = max(programs, key=lambda region: region.cycles.total)
    return replace(estimates.total_of(programs), cycles=longest.cycles)
