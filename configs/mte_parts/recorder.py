"""The fast-forward of a sampled run, which saves a checkpoint and a journal for each window."""

import time
from pathlib import Path
from typing import Any

import m5

from mte_parts import reporting
from mte_parts import system as systems
from mte_parts.regions import Driver
from mtesim.engines.gem5 import held_effects, launch, window_files, window_plan
from mtesim.engines.gem5.window_files import Recording, SavedWindow
from mtesim.engines.gem5.window_plan import RegionPlan, Window
from mtesim.spec.runs import Run
from mtesim.util.errors import UsageError

# Timed threads advance at unequal rates, so one may get further than it did in the fast-forward.
_JOURNAL_SLACK = 2
_NEVER = 1 << 62
_POLL_SECONDS = 0.05


def record(run: Run, host: systems.Host, folder: Path, jobs: int) -> None:
    """Run the whole program on the atomic cores, with its real input and output."""
    program = launch.program_of(run)
    system = systems.build_for_checkpoint(run, host, program)
    system.workload.records_windows = True
    if run.checkpoints:
        system.workload.output_log = str(folder / held_effects.OUTPUT_NAME)
    systems.instantiate(system)
    systems.start()

    recorder = _Recorder(system, run, program.has_markers, folder, jobs)
    with systems.keeping_folder():
        status, ending = recorder.run()
    reporting.result_of(run, system, status, ending, recorder.regions).write(folder)
    kernel = system.workload
    Recording(recorder.serials, kernel.inputUse(), kernel.obstacleToReuse()).write(folder)


class _Recorder(Driver):
    """Finds the regions as a timed run does, but stays on the atomic cores."""

    def __init__(self, system: Any, run: Run, has_markers: bool, folder: Path, jobs: int) -> None:
        super().__init__(system, run, has_markers, period=1, restored=False)
        self.serials: list[int] = []
        self._folder, self._draft, self._jobs = folder, folder / "draft", jobs
        self._plans: list[RegionPlan] = window_plan.read(folder)
        self._regions_begun = self._windows_saved = 0
        self._coming: list[Window] = []
        self._journal_end: int | None = None
        """Where the open journal ends, in the region's instructions. None if none is open."""
        self._drained = False

    def _switch_cores(self) -> None:
        self._detailed = not self._detailed

    def _begin_region(self) -> None:
        super()._begin_region()
        self._close_window()
        self._regions_begun += 1
        index = len(self.regions)
        plan = self._plans[index] if index < len(self._plans) else window_plan.whole()
        self._coming = plan.windows

    def _finish_region(self) -> None:
        if self._start:
            self.serials.append(self._regions_begun)
        self._close_window()
        super()._finish_region()

    def _prepare(self) -> bool:
        if not super()._prepare():
            return False
        if self._start:
            mte = self._system.mte
            position = mte.instructions() - self._start.instructions
            is_due = bool(self._coming) and position >= self._coming[0].start
            if is_due and not self._drained:
                m5.drain()  # Draining may run a few instructions, and so pass a marker.
                self._drained = True
                return False
            if is_due or position >= (self._journal_end or _NEVER):
                self._close_window()
            if is_due:
                self._open_window(self._coming.pop(0))
                return False
            stops = [self._journal_end, self._run.max_insts, *(w.start for w in self._coming[:1])]
            stop = min(filter(None, stops), default=_NEVER)
            mte.pauseAtInstruction(self._start.instructions + stop)
        self._drained = False
        return True

    def _open_window(self, window: Window) -> None:
        if obstacle := self._system.workload.obstacle():
            raise UsageError(f"gem5 cannot sample this program: {obstacle}")
        self._draft.mkdir()
        systems.save(self._system, self._draft)
        self._system.workload.beginJournal()
        self._journal_end = _NEVER
        if window.length:
            self._journal_end = window.start + _JOURNAL_SLACK * (window.warm_up + window.length)
        SavedWindow(self._regions_begun, window).write(self._draft)

    def _close_window(self) -> None:
        if self._journal_end is None:
            return
        self._system.workload.endJournal(str(self._draft / window_files.JOURNAL_NAME))
        self._draft.rename(window_files.window_folder(self._folder, self._windows_saved))
        self._windows_saved += 1
        self._journal_end = None
        self._wait_for_workers()

    def _wait_for_workers(self) -> None:
        if self._run.checkpoints:  # Other runs may be waiting for the recording to be stored.
            return
        while not self._interrupted and window_files.is_backlog_full(self._folder, self._jobs):
            time.sleep(_POLL_SECONDS)
