"""What a run under a kernel needs of an engine."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from mtesim.engines.linux.boot import Boot
from mtesim.engines.outputs import Streams
from mtesim.spec.runs import Run

SYMBOLS_NAME, CODE_NAME = "symbols", "code"


@dataclass(frozen=True)
class Task:
    """One process of a simulator, which either makes a snapshot or resumes it."""

    run: Run
    boot: Boot
    snapshot: Path
    """The folder in which the simulator keeps the booted guest."""
    exchange: Path
    """A temporary folder, for model/system/host_channels.hh's files and for the report."""
    console: Path
    """The kernel's log is appended to this file."""


@dataclass(frozen=True)
class Stopped:
    """How a simulator stopped. If it left no report, this is all that is known."""

    status: int
    hang: str | None = None
    interrupted: bool = False


class Simulator(Protocol):
    engine: str

    @property
    def versions(self) -> dict[str, str]:
        """For a result."""

    @property
    def identity(self) -> list[str]:
        """Equal for simulators that can share snapshots."""

    def boot(self, task: Task, initramfs: Path) -> Stopped:
        """Once Linux has booted, leave a report, and the kernel's code in `CODE_NAME`."""

    def resume(self, task: Task, streams: Streams, *, has_markers: bool) -> Stopped:
        """Run the job that is in the exchange folder."""
