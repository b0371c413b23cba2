"""What batches and commands may ask of an engine."""

from pathlib import Path
from typing import Protocol

from mtesim.engines import replay
from mtesim.engines.results import Result
from mtesim.spec.runs import Run
from mtesim.util.processes import Watch


class Engine(Protocol):
    name: str

    @property
    def parts(self) -> list[Path]:
        """The engine's own files. A cached result is stale once any of these files changes."""

    def checkpoint_of(self, run: Run) -> str | None:
        """A name that is equal for runs that can share a checkpoint. None if there can be none."""

    def simulate(
        self, run: Run, folder: Path, stdin: replay.Input = None, watch: Watch | None = None
    ) -> Result:
        """Run with all output going to the folder's log."""

    def attend(self, run: Run, folder: Path) -> int:
        """Run on our own input and output, print the summary, and return the exit status."""
