"""A sampled run: execute the program and record windows, time those, and estimate the totals."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from mtesim.engines import caveats, estimates, results, timeline
from mtesim.engines.estimates import Estimate, SampledRegion
from mtesim.engines.quick import launch, recordings, windows
from mtesim.engines.quick.job import Report
from mtesim.engines.quick.recordings import Recording
from mtesim.engines.results import Region, Result
from mtesim.engines.timeline import Stretch
from mtesim.spec.programs import Program
from mtesim.spec.runs import Run
from mtesim.util import digests, processes

_FEWEST_THREADED_OPS = 1_000_000


@dataclass(frozen=True)
class Watches:
    """Each is called with a running process: QEMU, and then the one that times the windows."""

    execution: launch.Watch | None = None
    timing: processes.Watch | None = None


def simulate(
    qemu: Path,
    run: Run,
    folder: Path,
    streams: launch.Streams,
    watches: Watches,
    stdin_name: str = "",
) -> Result:
    """Make the run, and write its timeline in `folder`.

    With --checkpoints, runs whose output goes to a log and whose `stdin_name` is equal share
    one execution.
    """
    if _is_short_and_threaded(run):
        return _timed_whole(launch.simulate(qemu, run, streams, watches.execution), run, folder)
    program = launch.program_of(run)
    with recording_of(qemu, run, program, folder, streams, watches, stdin_name) as recording:
        log = streams.output.fileno() if streams.output else None
        timing = windows.time(recording.folder, run, log, watches.timing)
    return caveats.added(_estimated(recording, timing, run, folder), run, program)


def _is_short_and_threaded(run: Run) -> bool:
    """Threads take long turns in a sampled run, which a short region cannot average out."""
    keys = run.parameters()
    return bool(run.workload) and run.cpus > 1 and int(keys["ops"]) < _FEWEST_THREADED_OPS


def _timed_whole(result: Result, run: Run, folder: Path) -> Result:
    timeline.write(folder, [[Stretch(own.instructions, own.cycles)] for own in result.regions])
    regions = [
        SampledRegion(
            instructions=own.instructions,
            cycles=Estimate(own.cycles, is_exact=True),
            counters={name: Estimate(n, is_exact=True) for name, n in own.counters.items()},
            windows=1,
            timed_instructions=own.instructions,
        )
        for own in result.regions
    ]
    return estimates.attach(result, regions, run.sample_error or 0)


@contextmanager
def recording_of(
    qemu: Path,
    run: Run,
    program: Program,
    folder: Path,
    streams: launch.Streams,
    watches: Watches,
    stdin_name: str,
) -> Iterator[Recording]:
    """Execute the program, unless a stored recording serves. It lasts until the block ends."""
    name = run.checkpoints and streams.output and recordings.name_of(run)
    if not (name and run.checkpoints and streams.output):
        # The run's own folder is on a disk, as the temporary folder may not be.
        with TemporaryDirectory(prefix="recording-", dir=folder) as scratch:
            yield recordings.make(Path(scratch), qemu, run, program, streams, watches.execution)
        return

    def record(place: Path) -> Recording:
        with (place / results.LOG_NAME).open("wb") as log:
            own = replace(streams, output=log)
            return recordings.make(place, qemu, run, program, own, watches.execution)

    place = Path(run.checkpoints, name, digests.of_words([stdin_name])[:16])
    with ExitStack() as stack:
        try:
            recording = stack.enter_context(recordings.stored(place, run, program, record))
        finally:  # A failure is explained in the log too.
            with suppress(FileNotFoundError), (place / results.LOG_NAME).open("rb") as printed:
                shutil.copyfileobj(printed, streams.output)
            streams.output.flush()
        yield recording


def regions_of(recording: Recording, timing: windows.Timing) -> list[SampledRegion]:
    """The estimate of each region."""
    from mtesim.engines.quick import estimator  # numpy is slow to load.

    regions = []
    for own, timed in zip(recording.result.regions, timing.regions, strict=True):
        totals = estimator.totals(timed, own.instructions, len(timing.counter_names))
        regions.append(_region(own, timed, totals, timing.counter_names, recording))
    return regions


def _estimated(recording: Recording, timing: windows.Timing, run: Run, folder: Path) -> Result:
    from mtesim.engines.quick import estimator

    executed = recording.result
    pairs = zip(executed.regions, timing.regions, strict=True)
    timeline.write(folder, [estimator.timeline(timed, own.instructions) for own, timed in pairs])
    profile = Report(profile=timing.profile, mappings=recording.mappings).profile_by_file()
    result = replace(
        executed,
        machine=run.machine().to_json(),
        mte=run.mte,
        options=run.arguments(),
        host_seconds=round(executed.host_seconds + timing.host_seconds, 3),
        profile=profile if run.profile else None,
    )
    return estimates.attach(result, regions_of(recording, timing), run.sample_error or 0)


def _region(
    executed: Region,
    timed: windows.TimedRegion,
    totals: list[Estimate],
    names: list[str],
    recording: Recording,
) -> SampledRegion:
    cycles, *counts = totals
    exact = {name: executed.counters[name] for name in estimates.TAG_EVENTS}
    exact["kernel_cycles"] = timed.kernel_cycles
    return SampledRegion(
        instructions=executed.instructions,
        cycles=replace(cycles, total=cycles.total + timed.untimed_cycles),
        counters=dict(zip(names, counts, strict=True))
        | {name: Estimate(count, is_exact=True) for name, count in exact.items()},
        windows=len(timed.windows),
        timed_instructions=sum(window.timed_instructions for window in timed.windows),
        checks_skipped=recording.checks_skipped,
    )
