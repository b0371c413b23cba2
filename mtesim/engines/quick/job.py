"""The folder shared with the QEMU plugin, whose side is quicksim/frontend/job.hh."""

import mmap
import os
import struct
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from mtesim.engines.reports import entries_in, region_in
from mtesim.engines.results import Region
from mtesim.util import elf

_WORD = struct.Struct("Q")


class Progress(NamedTuple):
    instructions: int
    stop: int
    nanoseconds: int
    emulated: int
    user_nanoseconds: int
    user_emulated: int
    in_host: int


_PROGRESS = struct.Struct(f"{len(Progress._fields)}Q")


@dataclass(frozen=True)
class Report:
    regions: list[Region] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)
    profile: Counter[int] = field(default_factory=Counter)
    record: list[str] = field(default_factory=list)
    """For `guest_record`."""
    threads: list[str] = field(default_factory=list)
    """For `thread_shares`."""
    mappings: list[tuple[int, int, int, str]] = field(default_factory=list)
    """The start, end, offset and path of each file that the guest had mapped as it ended."""

    def place_of(self, pc: int) -> tuple[str, int] | None:
        """The ELF file that is mapped at `pc`, and the virtual address of `pc` in that file."""
        for start, end, offset, path in self.mappings:
            if start <= pc < end:
                address = elf.read(Path(path)).address_at(offset + pc - start)
                return None if address is None else (path, address)
        return None

    def profile_by_file(self) -> dict[str, dict[str, int]]:
        by_file: dict[str, dict[str, int]] = {}
        for pc, cycles in sorted(self.profile.items()):
            file, address = self.place_of(pc) or ("", pc)
            by_file.setdefault(file, {})[hex(address)] = cycles
        return by_file


@dataclass(frozen=True)
class Job:
    folder: Path
    _progress: mmap.mmap

    @property
    def instructions(self) -> int:
        """The number of instructions that the program has executed so far."""
        return self.progress.instructions

    @property
    def is_over(self) -> bool:
        return self._progress.closed

    @property
    def stopping(self) -> bool:
        return bool(self.progress.stop)

    @property
    def progress(self) -> Progress:
        return Progress(*_PROGRESS.unpack_from(self._progress))

    def stop(self) -> None:
        """Ask the plugin to report what it has, and end."""
        _WORD.pack_into(self._progress, _WORD.size, 1)

    def report(self, renamed: Mapping[str, str]) -> Report | None:
        """None if the plugin's report is incomplete. `renamed` replaces mapped files' paths."""
        report = Report()
        for key, value in entries_in(self.folder):
            if key == "region":
                report.regions.append(region_in(value))
            elif key == "profile":
                pc, cycles = map(int, value.split())
                report.profile[pc] += cycles
            elif key == "record":
                report.record.append(value)
            elif key == "thread":
                report.threads.append(value)
            elif key == "mapping":
                start, end, offset, file = value.split(" ", 3)
                report.mappings.append((int(start), int(end), int(offset), renamed.get(file, file)))
            else:
                report.fields[key] = value
        return report if "cause" in report.fields else None


@contextmanager
def create(settings: Sequence[str]) -> Iterator[Job]:
    with (
        TemporaryDirectory(prefix="mtesim-") as name,
        create_in(Path(name).resolve(), settings) as job,
    ):
        yield job


@contextmanager
def create_in(folder: Path, settings: Sequence[str]) -> Iterator[Job]:
    (folder / "settings").write_bytes(b"".join(os.fsencode(s) + b"\0" for s in settings))
    (folder / "progress").write_bytes(bytes(_PROGRESS.size))
    with (folder / "progress").open("r+b") as file, mmap.mmap(file.fileno(), 0) as progress:
        yield Job(folder, progress)
