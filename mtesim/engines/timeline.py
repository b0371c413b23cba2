"""timeline.json: how a sampled program's speed changes as it runs.

gem5's embedded Python imports this module, so it uses the standard library only.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from mtesim.engines import results

FORMAT = 1
FILE_NAME = "timeline.json"


@dataclass(frozen=True)
class Stretch:
    """The part of a region that one window stands for. A region's stretches tile it, in order."""

    instructions: int
    """Summed over threads."""
    cycles: int
    """An estimate from the one window, and so a noisy one."""


def write(folder: Path, regions: Sequence[Sequence[Stretch]]) -> None:
    stored = [[asdict(stretch) for stretch in region] for region in regions]
    results.write_json(folder / FILE_NAME, FORMAT, {"regions": stored})


def read(folder: Path) -> list[list[Stretch]]:
    stored = json.loads((folder / FILE_NAME).read_text(encoding="utf-8"))
    return [[Stretch(**stretch) for stretch in region] for region in stored["regions"]]
