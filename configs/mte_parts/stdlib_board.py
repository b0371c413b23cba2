"""A board with MTE, for gem5's standard library."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import m5
from gem5.components.boards.simple_board import SimpleBoard
from gem5.simulate.exit_event import ExitEvent

from mte_parts import system as systems
from mte_parts.stdlib_memory import MachineCaches, MachineMemory, TaggedMemory
from mte_parts.stdlib_processor import MteProcessor
from mtesim.engines import guest_view
from mtesim.engines.gem5 import launch
from mtesim.engines.results import Region
from mtesim.setup import extension
from mtesim.spec import tagging
from mtesim.spec.machine_keys import MODES
from mtesim.spec.machines import Machine
from mtesim.spec.runs import Run
from mtesim.util.arguments import one_of
from mtesim.util.errors import UsageError


class MteBoard(SimpleBoard):
    """A SimpleBoard whose program runs with MTE. Whatever is left out is the processor's machine's.

    `mte` and `tag` are as `mtesim run` has them: the mode, and the kinds of memory to tag.
    """

    def __init__(
        self,
        clk_freq: str | None = None,
        processor: Any = None,
        memory: Any = None,
        cache_hierarchy: Any = None,
        mte: str = "sync",
        tag: str = "heap",
    ) -> None:
        processor = MteProcessor() if processor is None else processor
        if not isinstance(processor, MteProcessor):
            raise UsageError(f"an MteBoard needs an MteProcessor, not a {type(processor).__name__}")
        if cache_hierarchy is not None and cache_hierarchy.is_ruby():
            raise UsageError(
                "mtesim cannot use Ruby, whose messages have no room for tags: "
                "give the board a classic cache hierarchy"
            )
        machine = processor.get_machine()
        memory = MachineMemory(machine) if memory is None else memory
        super().__init__(
            clk_freq or f"{systems.core_period(machine)}ps",
            processor,
            memory if isinstance(memory, TaggedMemory) else TaggedMemory(memory),
            MachineCaches() if cache_hierarchy is None else cache_hierarchy,
        )
        self._period_seconds = self.clk_domain.clock[0].period.value
        keys: dict[str, Any] = {"dram.size_mib": memory.get_size() >> 20}
        if clk_freq:
            keys["core.ghz"] = 1e-9 / self._period_seconds
        if one_of("mode", ("off", *MODES))(mte) == "asymm":
            keys["mte.preferred_mode"] = mte
        self._machine = machine.override(keys)
        self._run = Run(None, mte=mte, tag=tagging.kinds_in(tag))
        self._regions: list[Region] = []
        self._start: tuple[int, int] | None = None
        self.mmap_using_noreserve = True
        controllers = memory.get_memory_controllers()
        self.mte = extension.load().MteSystem(
            settings=self._machine.assignments(),
            drams=[c.dram for c in controllers if isinstance(c, m5.objects.MemCtrl)],
        )

    def get_machine(self) -> Machine:
        """The processor's, with this board's clock and memory size."""
        return self._machine

    def set_se_binary_workload(self, binary: Any, *more: Any, **options: Any) -> None:
        super().set_se_binary_workload(binary, *more, **options)
        process = self.get_processor().get_cpus("timed")[0].workload[0]
        env = dict(str(variable).partition("=")[::2] for variable in process.env)
        run = replace(self._run, words=tuple(map(str, process.cmd)), env=env)
        program = launch.program_of(run)
        view, host = (
            guest_view.of(run, program, launch.ENGINE),
            systems.Host(Path(m5.options.outdir)),
        )
        process.executable = str(program.loadable(host.folder))
        process.cmd, process.env = view.argv, run.environment()
        self.workload = systems.emulation(run, view, host)

    def get_regions(self) -> list[Region]:
        """What `measure_regions` has measured so far."""
        return self._regions

    def get_exit_status(self) -> int | None:
        """None until the program has ended. A signal gives 128 and its number."""
        ending = self.workload.ending()
        return int(ending["status"]) if ending else None

    def measure_regions(self) -> dict[Any, Iterator[bool]]:
        """For `Simulator(on_exit_event=...)`: time each region, and fast-forward between them."""

        def on_marker(begins: bool) -> Iterator[bool]:
            while True:
                self._end_region()
                if self.get_processor().is_timed() != begins:
                    self.get_processor().switch()
                if begins:
                    m5.stats.reset()
                    self._start = m5.curTick(), self.mte.instructions()
                yield False

        return {ExitEvent.WORKBEGIN: on_marker(True), ExitEvent.WORKEND: on_marker(False)}

    def _end_region(self) -> None:
        if self._start:
            tick, instructions = self._start
            cycles = (m5.curTick() - tick) // m5.ticks.fromSeconds(self._period_seconds)
            executed = self.mte.instructions() - instructions
            self._regions.append(Region(cycles, executed, self.mte.counterValues()))
            m5.stats.dump()
        self._start = None
