"""The files through which the processes of a sampled run talk to one another.

The recorder, a gem5 that fast-forwards, reads plan.json in its folder. It makes a subfolder for
each window, with a checkpoint, a journal and window.json. At the program's end it writes
result.json and recording.json. A worker, a gem5 that times one window, writes timing.json.

gem5's embedded Python imports this module, so it uses the standard library only.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from mtesim.engines import results
from mtesim.engines.gem5.window_estimates import Timing
from mtesim.engines.gem5.window_plan import Window

FORMAT = 1
JOURNAL_NAME = "journal.gz"
_WINDOW_PREFIX = "window-"
_WINDOW_NAME, _RECORDING_NAME, _TIMING_NAME = "window.json", "recording.json", "timing.json"


@dataclass(frozen=True)
class SavedWindow:
    region: int
    """The region's serial number, among all that have begun."""
    window: Window

    def write(self, folder: Path) -> None:
        results.write_json(folder / _WINDOW_NAME, FORMAT, asdict(self))


@dataclass(frozen=True)
class Recording:
    regions: list[int]
    """The serial number of each region in the recorder's result."""
    input_use: dict[str, int]
    obstacle_to_reuse: str

    def write(self, folder: Path) -> None:
        results.write_json(folder / _RECORDING_NAME, FORMAT, asdict(self))


def window_folder(folder: Path, number: int) -> Path:
    return folder / f"{_WINDOW_PREFIX}{number:06}"


def window_folders(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"{_WINDOW_PREFIX}*"))


def is_backlog_full(folder: Path, jobs: int) -> bool:
    """Whether the recorder waits, and leaves its core to a worker. This bounds the disk space."""
    return len(window_folders(folder)) >= 2 * jobs


def read_window(folder: Path) -> SavedWindow:
    fields = _read(folder / _WINDOW_NAME)
    return SavedWindow(fields["region"], Window(**fields["window"]))


def read_recording(folder: Path) -> Recording | None:
    path = folder / _RECORDING_NAME
    return Recording(**_read(path)) if path.exists() else None


def write_timing(folder: Path, timing: Timing) -> None:
    results.write_json(folder / _TIMING_NAME, FORMAT, asdict(timing))


def read_timing(folder: Path) -> Timing | None:
    path = folder / _TIMING_NAME
    return Timing(**_read(path)) if path.exists() else None


def _read(path: Path) -> dict[str, Any]:
    fields: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
    del fields["format"]
    return fields
