"""Giving the host the output and the files that a guest wrote before its checkpoint.

gem5-ext/se/standard_streams.hh and private_files.hh describe the formats. gem5's embedded Python
imports this module, so it uses the standard library only.
"""

import filecmp
import os
import shutil
import struct
from contextlib import suppress
from pathlib import Path

OUTPUT_NAME = "output"
FILES_NAME = "files"
_HEADER = struct.Struct("<BI")
_STDOUT = 1


def release(folder: Path, stdout_fd: int) -> None:
    """Do what the guest would have done, had it run from its beginning."""
    for label in sorted((folder / FILES_NAME).glob("*.path")):
        _put_in_place(label.with_suffix(""), Path(os.fsdecode(label.read_bytes())))
    with (folder / OUTPUT_NAME).open("rb") as log:
        while header := log.read(_HEADER.size):
            stream, size = _HEADER.unpack(header)
            data = memoryview(log.read(size))
            with suppress(BrokenPipeError):  # The guest learns of it at its next write.
                while data:
                    data = data[os.write(stdout_fd if stream == _STDOUT else stream, data) :]


def _put_in_place(copy: Path, original: Path) -> None:
    if not copy.exists():
        original.unlink(missing_ok=True)
    elif not original.exists():
        shutil.copy(copy, original)
    elif not filecmp.cmp(copy, original, shallow=False):
        shutil.copyfile(copy, original)
