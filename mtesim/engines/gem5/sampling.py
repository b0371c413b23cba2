"""A sampled run in gem5: a survey, one fast-forward that saves checkpoints, and timed windows.

The process that runs this module simulates nothing itself. gem5's embedded Python imports the
module, so it uses the standard library only.
"""

import os
import shutil
import signal
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from mtesim.engines import estimates, results
from mtesim.engines.estimates import Estimate, SampledRegion
from mtesim.engines.gem5 import checkpoints, held_effects, launch, survey, window_files, window_plan
from mtesim.engines.gem5.checkpoints import Outcome
from mtesim.engines.gem5.guest_input import GuestInput
from mtesim.engines.gem5.window_estimates import RegionEstimator
from mtesim.engines.gem5.window_plan import RegionPlan
from mtesim.engines.gem5.window_pool import WindowPool
from mtesim.engines.results import Ending, Result
from mtesim.spec.runs import Run
from mtesim.util import processes
from mtesim.util.errors import INTERRUPTED_STATUS, USAGE_STATUS, SimulatorError, UsageError, say

_POLL_SECONDS, _PROGRESS_SECONDS = 0.05, 60
_TOLERATED_MISMATCH = 0.05


@dataclass(frozen=True)
class Host:
    binary: Path
    """gem5."""
    python: Path | None
    """An interpreter with mtesim's environment, if mtesim started this gem5."""
    folder: Path
    stdin: GuestInput
    stdout_fd: int
    jobs: int
    """How many simulators may run at once."""


def simulate(run: Run, host: Host) -> Result | None:
    """None if every region is too short to sample. The program has then yet to run in gem5."""
    sampler = _Sampler(run, host)
    try:
        return sampler.simulate()
    finally:
        sampler.clean_up()


def timed_whole(result: Result, run: Run) -> Result:
    """An unsampled result, in the form of a sampled one."""
    assert run.sample_error
    regions = [
        SampledRegion(
            region.instructions,
            Estimate(region.cycles, is_exact=True),
            {name: Estimate(count, is_exact=True) for name, count in region.counters.items()},
            windows=1,
            timed_instructions=region.instructions,
        )
        for region in result.regions
    ]
    return estimates.attach(result, regions, run.sample_error)


class _NotStoredError(Exception):
    """The recording is incomplete, so the draft of the store's entry must be discarded."""


class _Sampler:
    def __init__(self, run: Run, host: Host) -> None:
        self._run, self._host = run, host
        self._work = host.folder.resolve() / launch.WINDOWS_FOLDER
        self._pool = WindowPool(host.binary, run)
        self._recorder: subprocess.Popen[bytes] | None = None
        self._plans: list[RegionPlan] | None = None
        self._windows_saved = 0
        self._interrupted = False
        self._last_report = time.monotonic()

    def simulate(self) -> Result | None:
        started = _cpu_seconds()
        shutil.rmtree(self._work, ignore_errors=True)
        self._work.mkdir()
        if self._run.checkpoints:
            with suppress(_NotStoredError):
                self._use_store(Path(self._run.checkpoints))
        if self._plans is None:
            self._record(None)
        if not window_files.read_recording(self._work):
            return None
        with processes.on_interrupt(self._interrupt):
            while not self._interrupted and (self._pool.waiting or self._pool.running):
                self._pool.fill(self._host.jobs)
                self._wait()
        self._pool.abandon()
        return replace(self._result(), host_seconds=round(_cpu_seconds() - started, 3))

    def clean_up(self) -> None:
        self._pool.abandon()
        if self._recorder:
            self._recorder.kill()
            self._recorder.wait()
        shutil.rmtree(self._work, ignore_errors=True)

    def _use_store(self, store: Path) -> None:
        """Take the stored recording, or make it. Hard links keep its files once it is unlocked."""
        with checkpoints.entry(store, self._run, self._make, self._host.stdin) as (folder, outcome):
            if self._plans is not None:
                return
            if outcome.refusal:
                say(f"mtesim: this run cannot share a fast-forward: {outcome.refusal}")
                return
            _link_tree(folder, self._work)
        self._plans = window_plan.read(self._work)
        self._pool.waiting.extend(window_files.window_folders(self._work))
        held_effects.release(self._work, self._host.stdout_fd)

    def _make(self, draft: Path) -> None:
        sources = checkpoints.sources_of(self._run)
        self._record(draft)
        if self._interrupted:
            raise _NotStoredError
        outcome = Outcome("it is short enough to be timed whole")
        if recording := window_files.read_recording(self._work):
            outcome = Outcome(
                recording.obstacle_to_reuse,
                inputs={} if recording.obstacle_to_reuse else results.read(self._work).inputs,
                stdin=self._host.stdin.state(recording.input_use),
            )
        if outcome.refusal:
            for window in window_files.window_folders(draft):
                shutil.rmtree(window)
        else:
            for file in filter(Path.is_file, self._work.iterdir()):
                _link(file, draft / file.name)
        checkpoints.seal(draft, sources, self._run, outcome)

    def _record(self, draft: Path | None) -> None:
        """Survey the program and fast-forward through it. `draft` gets a copy of each window."""
        run, host = self._run, self._host
        self._plans = survey.plan(run, host.stdin, host.folder / survey.FOLDER, host.python)
        if not any(plan.strata for plan in self._plans):
            return
        window_plan.write(self._work, self._plans)
        options = [f"{launch.RECORD_OPTION}={self._work}", *launch.input_options(host.stdin.log)]
        options += launch.sampling_options(None, host.jobs)
        alone = replace(run.alone(), checkpoints=run.checkpoints if draft else None, profile=False)
        command = launch.command(host.binary, alone, self._work / "recorder", *options)

        with processes.on_interrupt(self._interrupt):
            recorder = self._recorder = processes.start(command, stdout=host.stdout_fd)
            is_running = True
            while is_running:
                is_running = recorder.poll() is None
                self._take_new_windows(draft)
                if not self._interrupted:
                    is_waiting = not draft and window_files.is_backlog_full(self._work, host.jobs)
                    self._pool.fill(host.jobs if is_waiting else host.jobs - 1)
                self._wait()
        if not window_files.read_recording(self._work):
            if self._interrupted:
                raise KeyboardInterrupt
            error = UsageError if recorder.returncode == USAGE_STATUS else SimulatorError
            raise error(f"gem5 stopped with status {recorder.returncode} while fast-forwarding")
        self._interrupted |= results.read(self._work).ending.cause == "interrupted"

    def _take_new_windows(self, draft: Path | None) -> None:
        while (folder := window_files.window_folder(self._work, self._windows_saved)).exists():
            if draft:
                _link_tree(folder, draft / folder.name)
            self._windows_saved += 1
            self._pool.waiting.append(folder)

    def _interrupt(self) -> None:
        """The recorder answers by writing a partial result."""
        if self._recorder:
            self._recorder.send_signal(signal.SIGINT)
        self._interrupted = True

    def _wait(self) -> None:
        time.sleep(_POLL_SECONDS)
        self._pool.collect()
        if time.monotonic() - self._last_report > _PROGRESS_SECONDS:
            self._last_report = time.monotonic()
            planned = sum(len(plan.windows) for plan in self._plans or ())
            say(f"mtesim: gem5 has timed {self._pool.done} of {planned} windows")

    def _result(self) -> Result:
        run, recording = self._run, window_files.read_recording(self._work)
        assert recording
        assert run.sample_error
        assert self._plans is not None
        counted = results.read(self._work)
        regions, profile = [], Counter[str]()
        for index, (serial, region) in enumerate(
            zip(recording.regions, counted.regions, strict=True)
        ):
            if timings := self._pool.timings[serial]:
                plan = self._plans[index] if index < len(self._plans) else window_plan.whole()
                estimator = RegionEstimator(plan, region, timings)
                regions.append(estimator.region())
                profile.update(estimator.profile())
        if self._interrupted:
            counted = replace(counted, exit=INTERRUPTED_STATUS, ending=Ending("interrupted"))
        ordered = dict(sorted(profile.items(), key=lambda entry: int(entry[0], 16)))
        result = replace(
            counted,
            machine=run.machine().to_json(),
            mte=run.mte,
            options=run.arguments(),
            profile={str(run.executable().resolve()): ordered} if run.profile else None,
            warnings=list(self._doubts(counted, len(regions), recording.obstacle_to_reuse)),
        )
        return estimates.attach(result, regions, run.sample_error)

    def _doubts(self, counted: Result, regions_timed: int, changes: str) -> Iterator[str]:
        plans = self._plans or []
        if changes:
            yield f"the program ran twice, once for the quick engine's survey, and {changes}"
        if missing := len(counted.regions) - regions_timed:
            yield f"{missing} of the regions had no window timed, and are left out"
        if self._pool.diverged:
            yield (
                f"{self._pool.diverged} of {self._pool.done} windows ended early, because the "
                "program used its files differently when timed; it may depend on time or on threads"
            )
        surveyed = sum(plan.instructions for plan in plans)
        differs = abs(counted.instructions - surveyed) > _TOLERATED_MISMATCH * surveyed
        if not self._interrupted and (differs or len(plans) != len(counted.regions)):
            yield (
                f"the windows were chosen for {surveyed:,} instructions in {len(plans)} regions, "
                f"but gem5 ran {counted.instructions:,} in {len(counted.regions)}, "
                "so they may not be representative"
            )


def _cpu_seconds() -> float:
    """This process's time, and that of the children that have ended."""
    return sum(os.times()[:4])


def _link(source: str | Path, target: str | Path) -> None:
    try:
        os.link(source, target)
    except OSError:  # The store may be on another file system.
        shutil.copy(source, target)


def _link_tree(source: Path, target: Path) -> None:
    shutil.copytree(source, target, copy_function=_link, dirs_exist_ok=True)
