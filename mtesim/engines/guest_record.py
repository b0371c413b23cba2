"""A guest's files, output and refused system calls, as model/linux/guest_record.hh logs them.

gem5's embedded Python imports this module, so it uses the standard library only.
"""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from mtesim.engines.results import Result
from mtesim.util import digests

CHANGED = "changed"
"""The state of a file that changed during the run, or that cannot be read twice."""

_ABSENT, _FOLDER, _SIZE = "absent", "folder", "size "
_NOT_FILES = re.compile(r"/(proc|sys|dev(?!/shm/))(/|$)")
# Every Linux host has this header, and its numbers are arm64's.
_CALL_NUMBERS = Path("/usr/include/asm-generic/unistd.h")


def add(result: Result, entries: Iterable[str]) -> Result:
    """The result with what the engine recorded. Call this as soon as the run has ended."""
    entries, refused = list(entries), []
    for entry in entries:
        key, _, value = entry.partition("=")
        if key == "output":
            size, checksum = map(int, value.split())
            result = replace(result, output_checksum=f"{size}:{checksum:016x}")
        elif key == "input_lost":
            result = replace(result, input_lost=True)
        elif key == "refused":
            refused.append(_call_name(int(value)))
    return replace(result, inputs=inputs_of(entries), refused_calls=refused)


def inputs_of(entries: Iterable[str]) -> dict[str, str]:
    """Each file in the record, with its state. Call this as soon as the guest has stopped."""
    inputs = {}
    for entry in entries:
        key, _, value = entry.partition("=")
        if key in ("examined", "read"):
            digits, _, stamp = value.partition(" ")
            path = Path(os.fsdecode(bytes.fromhex(digits)))
            if not _NOT_FILES.match(str(path)):
                inputs[str(path)] = _state_met(path, stamp, read=key == "read")
    return inputs


def states_of(paths: Iterable[Path]) -> dict[str, str]:
    """A result's `inputs`, for files that are about to be read."""
    return {str(path.absolute()): _state(path, read=True) for path in paths}


def still_holds(path: str, state: str) -> bool:
    """Whether a file among a result's `inputs` is still in the recorded state."""
    read = not state.startswith((_FOLDER, _SIZE))
    return state != CHANGED and _state(Path(path), read) == state


def _state_met(path: Path, stamp: str, read: bool) -> str:
    """The state in which the guest met the file, whose size and time were then `stamp`."""
    state = _state(path, read)
    now = ""
    with suppress(OSError):
        status = path.stat()
        now = f"{status.st_size}:{status.st_mtime_ns}"
    return state if now == stamp or (stamp and state == _FOLDER) else CHANGED


def _state(path: Path, read: bool) -> str:
    """A digest of a file that the guest read, or only the size of a file that it looked up."""
    try:
        size = path.stat().st_size
        if not read:
            return _FOLDER if path.is_dir() else f"{_SIZE}{size}"
        if path.is_dir():
            return digests.of_words(sorted(entry.name for entry in path.iterdir()))
        return digests.of_file(path) if path.is_file() else CHANGED
    except OSError:
        return _ABSENT


def _call_name(number: int) -> str:
    with suppress(OSError):
        if found := re.search(
            rf"#define __NR(?:3264)?_(\w+) {number}\b", _CALL_NUMBERS.read_text()
        ):
            return found[1]
    return str(number)
