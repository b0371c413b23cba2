"""What --kernel takes, and what a booted guest is made of. Standard library only."""

import re
from pathlib import Path

from mtesim.util.errors import UsageError
from mtesim.util.paths import BUILD, WORKLOADS

DEFAULT = "6.12"
"""The kernel of a server workload that is given none."""
TCMA1_CHOICES = ("kernel", "clear", "set")

INIT = BUILD / "system" / "init"
WARM_TICKS = BUILD / "system" / "warm-ticks"
LIBRARIES = BUILD / "system"
"""Has the shared objects of workloads/servers/libraries/."""
SCRIPTS = WORKLOADS / "system"

_VERSION = re.compile(r"\s*[vV]?(\d+\.\d+(\.\d+)?)\s*", re.ASCII)
_SECTOR_BYTES = 512
_NOT_RAW = {
    b"QFI\xfb": "a qcow2 image: convert it with `qemu-img convert -O raw`",
    b"\x1f\x8b": "compressed with gzip: unpack it",
    b"BZh": "compressed with bzip2: unpack it",
    b"\xfd7zXZ": "compressed with xz: unpack it",
    b"\x28\xb5\x2f\xfd": "compressed with zstd: unpack it",
}


def version_in(text: str) -> str | None:
    """None if the text is not a version, and so names a file."""
    found = _VERSION.fullmatch(text)
    return found[1] if found else None


def checked(text: str) -> str:
    """A version of Debian's, such as 6.12 or 6.12.117, or else the absolute path of a file."""
    if version := version_in(text):
        return version
    path = Path(text).expanduser()
    if not path.is_file():
        raise UsageError(f"the kernel {text!r} is neither a version, such as {DEFAULT}, nor a file")
    return str(path.resolve())


def checked_disk(text: str) -> str:
    """The absolute path of a raw disk image."""
    path = Path(text).expanduser()
    if not path.is_file():
        raise UsageError(f"the disk image {text!r} is not a file")
    with path.open("rb") as image:
        sector = image.read(_SECTOR_BYTES)
    for magic, what in _NOT_RAW.items():
        if sector.startswith(magic):
            raise UsageError(f"{text} is {what}")
    if not sector or path.stat().st_size % _SECTOR_BYTES:
        raise UsageError(f"{text} is not a raw disk image, which is whole sectors of 512 bytes")
    return str(path.resolve())
