"""Packages of Debian 13, whatever the host runs: the parts of a booted guest, and its emulator.

gem5's embedded Python imports this module, so it uses the standard library only.
"""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from mtesim.setup import apt, debian, packages
from mtesim.util import atomic, digests, locks
from mtesim.util.errors import UsageError, say
from mtesim.util.paths import TOOLS

FOLDER = TOOLS / "debian13"
MIRROR_VARIABLE = "MTESIM_DEBIAN_MIRROR"
SUITE = "trixie"

_MIRROR = "http://deb.debian.org/debian"
_KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"

Fill = Callable[[apt.Apt, Path], None]
"""Downloads packages, and makes a folder from them."""


def folder(
    name: str, what: str, fill: Fill, architecture: str = "arm64", suites: Sequence[str] = (SUITE,)
) -> Path:
    """The folder of this name, which is made on first use. `what` tells the user what it holds."""
    place = FOLDER / name
    if place.is_dir():
        return place
    if not apt.is_installed():
        raise UsageError(f"--kernel needs apt-get, to download {what}")
    packages.install(["system"])
    with locks.held(FOLDER / "lock"):
        if not place.is_dir():
            say(f"mtesim: unpacking {what} in {place}")
            with atomic.replacing(place) as draft, TemporaryDirectory(dir=FOLDER) as scratch:
                fill(_apt(Path(scratch), architecture, suites), draft)
    return place


def sysroot(names: Sequence[str], architecture: str = "arm64") -> Path:
    """These packages and their dependencies, unpacked."""

    def fill(source: apt.Apt, root: Path) -> None:
        apt.unpack(source.download(names), root)
        debian.make_self_contained(root)

    name = f"{names[0]}-{digests.of_words([*names, architecture])[:8]}"
    return folder(name, f"Debian 13's {architecture} {', '.join(names)}", fill, architecture)


def _apt(scratch: Path, architecture: str, suites: Sequence[str]) -> apt.Apt:
    mirror = os.environ.get(MIRROR_VARIABLE) or _MIRROR
    sources = scratch / "sources.list"
    sources.write_text(
        "".join(f"deb [signed-by={_KEYRING}] {mirror} {suite} main\n" for suite in suites)
    )
    advice = f"To use another mirror than {mirror}, set {MIRROR_VARIABLE}."
    return apt.Apt(scratch, architecture, sources, advice)
