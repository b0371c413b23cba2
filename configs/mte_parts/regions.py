"""Running a system: on the timed cores inside measured regions, and fast outside them."""

import signal
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import m5

from mte_parts import quiet
from mtesim.engines.progress import Progress
from mtesim.engines.results import Ending, Region
from mtesim.spec.markers import Marker
from mtesim.spec.runs import Run
from mtesim.util.errors import INTERRUPTED_STATUS

_SLICE_CYCLES, _LONGEST_SLICE = 200_000, 10**12


@dataclass(frozen=True)
class _Start:
    tick: int
    instructions: int


class Markers:
    """What a program's markers have asked for, as `Regions::marker` has it in the quick engine."""

    def __init__(self, has_markers: bool, wanted: bool) -> None:
        self.in_use, self.want_region = has_markers, wanted

    def ignores(self, marker: int, has_regions: bool) -> bool:
        return marker == Marker.READY and self.in_use and (self.want_region or has_regions)

    def follow(self, marker: int) -> bool:
        """The marker ends any open region. Return whether that region is to be kept."""
        # Until a marker says otherwise, the region is the rest of the program.
        keeps = marker != Marker.RESTART and (marker == Marker.END or self.in_use)
        self.in_use, self.want_region = marker != Marker.READY, marker != Marker.END
        return keeps


class Driver:
    """A program with no marker is one region, and --max-insts then ends the run as well."""

    def __init__(
        self, system: Any, run: Run, has_markers: bool, period: int, restored: bool
    ) -> None:
        """A system that was `restored` is at the beginning of a region."""
        self.regions: list[Region] = []
        self.profile: Counter[int] = Counter()
        self.threads: list[str] = []
        self._system, self._run, self._period = system, run, period
        self._markers = Markers(has_markers, restored or not has_markers)
        self._detailed = system.fast_cpu[0].switchedOut()
        self._start: _Start | None = None
        self._interrupted = False
        self._slice, self._progress = (
            _SLICE_CYCLES,
            Progress(is_sampled=bool(run.sample_error or run.kernel)),
        )

    def run(self) -> tuple[int, Ending]:
        """Simulate to the end, and return the exit status and its cause."""
        # gem5 takes interrupts while it simulates; one that comes in between must not be fatal.
        signal.signal(signal.SIGINT, self._interrupt)
        while True:
            self._follow_markers()
            if ended := self._ending():
                outcome = ended
            elif self._interrupted:
                outcome = INTERRUPTED_STATUS, Ending("interrupted")
            elif self._bound_reached() and not self._markers.in_use:
                outcome = 0, Ending("max-insts")
            else:
                if self._prepare():
                    self._simulate()
                continue
            self._finish_region()
            return outcome

    def _ending(self) -> tuple[int, Ending] | None:
        fields = self._system.workload.ending()
        return outcome_of(fields) if fields else None

    def _fast_forward(self) -> Any:
        """Simulate on the atomic cores, and return the exit event."""
        return m5.simulate()

    def _simulate(self) -> None:
        """Run to the next exit event. The timed cores also pause, to show the run's progress."""
        before = self._system.mte.instructions()
        event = m5.simulate(self._slice * self._period) if self._detailed else self._fast_forward()
        if event.getCause() == "user interrupt received":
            self._interrupt()
        executed = self._system.mte.instructions()
        # A guest that sleeps for long must not be woken for every slice.
        self._slice = _SLICE_CYCLES if executed > before else min(2 * self._slice, _LONGEST_SLICE)
        self._progress.note(executed)

    def _interrupt(self, *_: object) -> None:
        self._interrupted = True

    def _follow_markers(self) -> None:
        for marker in self._system.mte.takeHints():
            if not self._markers.ignores(marker, bool(self.regions)):
                if not self._markers.follow(marker):
                    self._start = None
                self._finish_region()

    def _bound_reached(self) -> bool:
        if self._start is None or self._run.max_insts is None:
            return False
        measured = self._system.mte.instructions() - self._start.instructions
        return bool(measured >= self._run.max_insts)

    def _prepare(self) -> bool:
        """Take a step towards the wanted CPUs and memory mode. Return True once there."""
        mte = self._system.mte
        if self._bound_reached():
            self._finish_region()
            self._markers.want_region = False
        skipping = mte.instructions() < self._run.skip_insts
        measure = self._markers.want_region and not skipping
        if measure != self._detailed:
            # Draining runs a few instructions, which may end the program or pass a marker.
            self._switch_cores()
            return False
        if skipping:
            mte.pauseAtInstruction(self._run.skip_insts)
        if measure and self._start is None:
            self._begin_region()
        return True

    def _begin_region(self) -> None:
        mte = self._system.mte
        m5.stats.reset()
        self._start = _Start(m5.curTick(), mte.instructions())
        if self._run.max_insts:
            mte.pauseAtInstruction(mte.instructions() + self._run.max_insts)

    def _switch_cores(self) -> None:
        switch_cores(self._system, to_detailed=not self._detailed)
        self._detailed = not self._detailed

    def _finish_region(self) -> None:
        if self._start is None:
            return
        mte = self._system.mte
        cycles = (m5.curTick() - self._start.tick) // self._period
        self._record(cycles, mte.instructions() - self._start.instructions)
        m5.stats.dump()
        mte.pauseAtInstruction(0)
        self._start = None

    def _record(self, cycles: int, instructions: int) -> None:
        mte = self._system.mte
        self.regions.append(Region(cycles, instructions, mte.counterValues()))
        self.profile.update(mte.takeProfile())
        self.threads += mte.takeThreads()


def switch_cores(system: Any, to_detailed: bool) -> None:
    cores = (system.fast_cpu, system.cpu)
    hand_over(system, zip(*(cores if to_detailed else reversed(cores)), strict=True), to_detailed)


def hand_over(system: Any, pairs: Iterable[tuple[Any, Any]], to_detailed: bool) -> None:
    """Switch from the first CPU of each pair to the second. A `warmer` has caches bypassed."""
    warmer = getattr(system, "warmer", None)
    with quiet.errors_only():
        m5.drain()
        if warmer and to_detailed:
            warmer.warm()
        m5.switchCpus(system, list(pairs), verbose=False)
        if warmer and not to_detailed:
            warmer.bypass()


def outcome_of(fields: dict[str, str]) -> tuple[int, Ending]:
    status = int(fields.pop("status"))
    details: dict[str, Any] = {
        name: (text or None) if name in ("reason", "symbol") else int(text)
        for name, text in fields.items()
    }
    return status, Ending("signal" if details else "exit", **details)
