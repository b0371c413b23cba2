"""Reading the report that a simulator leaves in a folder: see model/util/report.hh."""

import os
from pathlib import Path

from mtesim.engines.results import Region


def entries_in(folder: Path) -> list[tuple[str, str]]:
    """The report's keys and values. There are none until it is complete."""
    path = folder / "report"
    texts = path.read_bytes().split(b"\0")[:-1] if path.exists() else []
    found = [os.fsdecode(text).partition("=")[::2] for text in texts]
    return found if found and found[-1][0] == "cause" else []


def region_in(text: str) -> Region:
    """From "cycles:1 instructions:2 checked_loads:3" and so on."""
    counts = {name: int(n) for name, n in (word.split(":") for word in text.split())}
    return Region(counts.pop("cycles"), counts.pop("instructions"), counts)
