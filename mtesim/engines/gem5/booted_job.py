"""What mtesim tells a gem5 that is to boot Linux, or to resume it.

gem5's embedded Python imports this module, so it uses the standard library only.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

HANG_NAME = "hang"
"""The file in which gem5 says how a guest has hung."""
CONSOLE_NAME = "system.terminal"
"""gem5's file for the kernel's log, in its output folder."""
_NAME = "gem5.json"


@dataclass(frozen=True)
class BootedJob:
    snapshot: str
    memory_mib: int
    image: str = ""
    """An uncompressed kernel, which is to be booted. If empty, the snapshot is resumed."""
    initramfs: str = ""
    arguments: str = ""
    has_markers: bool = False
    stdin_log: str = ""

    def write(self, folder: Path) -> None:
        (folder / _NAME).write_text(json.dumps(asdict(self)))


def read(folder: Path) -> BootedJob:
    return BootedJob(**json.loads((folder / _NAME).read_text()))
