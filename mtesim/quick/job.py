"""The folder through which we talk to the plugin. quicksim/run/job.hh is the other side."""

import mmap
import os
import struct
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from mtesim.results import Region

_WORD = struct.Struct("Q")


@dataclass(frozen=True)
class Report:
    regions: list[Region]
    fields: Mapping[str, str]


@dataclass(frozen=True)
class Job:
    folder: Path
    _progress: mmap.mmap

    @property
    def instructions(self) -> int:
        """How many the program has executed so far."""
        return int(_WORD.unpack_from(self._progress)[0])

    @property
    def stopping(self) -> bool:
        return bool(_WORD.unpack_from(self._progress, _WORD.size)[0])

    def stop(self) -> None:
        """Ask the plugin to report what it has, and end."""
        _WORD.pack_into(self._progress, _WORD.size, 1)

    def report(self) -> Report | None:
        """None if the plugin did not write it to its end."""
        path = self.folder / "report"
        regions, fields = [], {}
        for entry in path.read_bytes().split(b"\0")[:-1] if path.exists() else ():
            key, _, value = os.fsdecode(entry).partition("=")
            if key == "region":
                counts = {name: int(n) for name, n in (word.split(":") for word in value.split())}
                regions.append(Region(counts.pop("cycles"), counts.pop("instructions"), counts))
            else:
                fields[key] = value
        return Report(regions, fields) if "cause" in fields else None


@contextmanager
def create(settings: Sequence[str]) -> Iterator[Job]:
    with TemporaryDirectory(prefix="mtesim-") as name:
        folder = Path(name).resolve()
        (folder / "settings").write_bytes(b"".join(os.fsencode(s) + b"\0" for s in settings))
        (folder / "progress").write_bytes(bytes(2 * _WORD.size))
        with (folder / "progress").open("r+b") as file, mmap.mmap(file.fileno(), 0) as progress:
            yield Job(folder, progress)
