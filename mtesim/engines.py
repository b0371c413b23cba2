"""The two engines behind one interface, and the choice between them."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from mtesim import building, replay
from mtesim.arguments import Parser, one_of
from mtesim.errors import UsageError
from mtesim.gem5 import install as gem5_install
from mtesim.gem5 import launch as gem5_launch
from mtesim.gem5.engine import Gem5Engine
from mtesim.processes import Watch
from mtesim.quick import install as quick_install
from mtesim.quick import launch as quick_launch
from mtesim.quick.engine import Quick
from mtesim.results import Result
from mtesim.runs import Run

NAMES = (gem5_launch.ENGINE, quick_launch.ENGINE)
CHOICES = ("auto", *NAMES)
check_name = one_of("engine", CHOICES)


class Engine(Protocol):
    name: str

    @property
    def parts(self) -> list[Path]:
        """The files that decide what it makes of a run."""

    def checkpoint_of(self, run: Run) -> str | None:
        """The same for runs that can share a checkpoint. None if the engine makes none."""

    def simulate(
        self, run: Run, folder: Path, stdin: replay.Input = None, watch: Watch | None = None
    ) -> Result:
        """Run with all output going to the folder's log."""

    def attend(self, run: Run, folder: Path) -> int:
        """Run on our own input and output, print the summary, and return the exit status."""


def add_option(parser: Parser) -> None:
    parser.add_argument(
        "--engine",
        default="auto",
        type=check_name,
        metavar="|".join(CHOICES),
        help="auto takes gem5 where it is built and can do the job, and otherwise quick",
    )


def ready(name: str, runs: Sequence[Run] = ()) -> Engine:
    """An engine that can make these runs, with everything that it needs installed and built."""
    if name != quick_launch.ENGINE:
        try:
            for run in runs:
                gem5_launch.check(run)
            gem5 = gem5_install.find()
        except UsageError as error:
            if name != "auto":
                raise
            why_not = error
        else:
            building.ensure_extension(gem5)
            return Gem5Engine(gem5.binary)

    for run in runs:
        quick_launch.check(run)
    if name == "auto" and os.environ.get("GEM5"):
        print(f"mtesim: using the quick engine, because {why_not}", file=sys.stderr)
    building.ensure_plugin()
    return Quick(quick_install.QEMU.ensure())
