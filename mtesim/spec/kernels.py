"""What --kernel takes, and what a booted guest is made of. Standard library only."""

import re
from pathlib import Path

from mtesim.util.errors import UsageError
from mtesim.util.paths import BUILD, WORKLOADS

DEFAULT = "6.12"
"""The kernel of a server workload that is given none."""
TCMA1_CHOICES = ("kernel", "clear", "set")

INIT = BUILD / "system" / "init"
LIBRARIES = BUILD / "system"
"""Has the shared objects of workloads/servers/libraries/."""
SCRIPTS = WORKLOADS / "system"

_VERSION = re.compile(r"\s*[vV]?(\d+\.\d+(\.\d+)?)\s*", re.ASCII)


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
