"""Running a rate run's processes, so that they begin each region together."""

import signal
from collections import Counter
from collections.abc import Sequence
from typing import Any

import m5

from mte_parts.regions import Driver, Markers, outcome_of
from mtesim.engines import thread_shares
from mtesim.engines.results import Ending, Region
from mtesim.spec.runs import Run
from mtesim.util.errors import INTERRUPTED_STATUS


class Copy:
    """One process, which `kernel` stops at each marker and at each limit of instructions."""

    def __init__(self, kernel: Any, cpu: int, run: Run, has_markers: bool) -> None:
        self.cpu = cpu
        self.regions: list[Region] = []
        self.outcome: tuple[int, Ending] | None = None
        self._kernel, self._run = kernel, run
        self._markers = Markers(has_markers, not has_markers)
        self._limit = 0
        self.is_measured = False
        """Whether the process has a region to keep."""

    @property
    def progress(self) -> dict[str, int]:
        return dict(self._kernel.progressOf(self.cpu))

    @property
    def is_ready(self) -> bool:
        """Whether the process is at the beginning of a region."""
        skipped = self.progress["all_instructions"] >= self._run.skip_insts
        return self._markers.want_region and skipped

    def release(self, measured: bool) -> None:
        executed = self.progress["all_instructions"]
        if measured:
            self._limit = executed + self._run.max_insts if self._run.max_insts else 0
        else:
            self._limit = self._run.skip_insts if self._run.skip_insts > executed else 0
        self._kernel.release(self.cpu, self._limit, True)
        self.is_measured = measured

    def goes_on(self) -> bool:
        """See why the process has stopped, if it has, and release it if that was for nothing."""
        progress = self.progress
        if not progress["stopped"]:
            return True
        followed = self.follow_markers()
        is_at_limit = 0 < self._limit <= progress["all_instructions"]
        if not (followed or is_at_limit or self.check_ending()):
            self._kernel.release(self.cpu, self._limit, False)
            return True
        if self.is_measured and is_at_limit and not followed:
            self._markers.want_region = False
            if not self._markers.in_use:
                self.outcome = 0, Ending("max-insts")
        return False

    def follow_markers(self) -> bool:
        """Return whether the process has passed any that matter."""
        followed = False
        for marker in self._kernel.takeHintsOf(self.cpu):
            if not self._markers.ignores(marker, bool(self.regions)):
                if not self._markers.follow(marker) and not followed:
                    self.is_measured = False
                followed = True
        return followed

    def check_ending(self) -> bool:
        if not self.outcome and (fields := self._kernel.endingOf(self.cpu)):
            self.outcome = outcome_of(fields)
        return bool(self.outcome)


class RateDriver(Driver):
    """Fast-forwards the processes that are not at a region, and then times them all."""

    def __init__(self, system: Any, run: Run, copies: Sequence[Copy], period: int) -> None:
        super().__init__(system, run, has_markers=True, period=period, restored=False)
        self._copies = copies

    def run_all(self) -> None:
        """Simulate until each copy has its outcome."""
        signal.signal(signal.SIGINT, self._interrupt)
        for copy in self._copies:
            self._system.workload.hold(copy.cpu)
        while not self._interrupted and (live := self._live()):
            late = [copy for copy in live if not copy.is_ready]
            if self._detailed == bool(late):
                self._switch_cores()
                m5.simulate(0)  # A drained CPU cannot be woken.
                # A process runs on to its next branch as it drains, and may pass a marker.
                for copy in live:
                    copy.follow_markers()
            else:
                self._advance(late or live)
        for copy in self._live():
            copy.outcome = INTERRUPTED_STATUS, Ending("interrupted")

    def _live(self) -> list[Copy]:
        return [copy for copy in self._copies if not copy.check_ending()]

    def _advance(self, copies: Sequence[Copy]) -> None:
        if self._detailed:
            m5.stats.reset()
        for copy in copies:
            copy.release(measured=self._detailed)
        running = list(copies)
        while running and not self._interrupted:
            self._simulate()
            running = [copy for copy in running if copy.goes_on()]
        if any(copy.is_measured for copy in copies):
            self._record_all(copies)

    def _record_all(self, copies: Sequence[Copy]) -> None:
        mte = self._system.mte
        counters, shares = mte.counterValues(), thread_shares.of(mte.takeThreads())
        measured = []
        for copy in copies:
            if not copy.is_measured:
                continue
            own: Counter[str] = Counter()
            for share in shares:
                own.update(share.counters if share.cpu == copy.cpu else {})
            took = copy.progress
            measured.append(Region(took["ticks"] // self._period, took["instructions"], dict(own)))
            copy.regions.append(measured[-1])
        cycles = max(region.cycles for region in measured)
        self.regions.append(Region(cycles, sum(r.instructions for r in measured), counters))
        m5.stats.dump()
