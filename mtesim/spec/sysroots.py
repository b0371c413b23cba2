"""Naming a sysroot that is made of Debian's arm64 packages. setup/debian.py unpacks them."""

import re
from collections.abc import Sequence
from pathlib import Path

from mtesim.util import digests
from mtesim.util.errors import UsageError
from mtesim.util.paths import TOOLS

FOLDER = TOOLS / "debian"
"""Holds every such sysroot."""
GUEST_HOME = "/@home"
"""The name by which a guest knows the folder `home` of its sysroot."""

_NAME = re.compile(r"[a-z0-9][a-z0-9.+-]+")


def names_in(text: str) -> tuple[str, ...]:
    """The packages in a comma-separated list."""
    names = {name.strip() for name in text.split(",")}
    for name in names:
        if not _NAME.fullmatch(name):
            raise UsageError(f"{name!r} is not the name of a Debian package")
    return tuple(sorted(names))


def folder_of(packages: Sequence[str]) -> Path:
    return FOLDER / f"{packages[0]}-{digests.of_words(packages)[:8]}"
