"""Debian's arm64 packages, unpacked into a sysroot. Nothing is installed, and no root is needed.

gem5's embedded Python imports this module, so it uses the standard library only.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from mtesim.setup import apt, apt_sources, scudo
from mtesim.spec import heaps, sysroots
from mtesim.spec.runs import Run
from mtesim.util import atomic, locks
from mtesim.util.errors import UsageError, say

SOURCES_VARIABLE = apt_sources.VARIABLE
MANIFEST = apt.MANIFEST
"""A file in each sysroot, with the name and version of every package there."""

_GEM5_UID = 100


def fetch_for(run: Run) -> None:
    """Get whatever the run takes from Debian and is not here yet: its sysroot, and Scudo."""
    for each in (run, *run.mix):
        if each.debian:
            sysroot(each.debian)
        if each.heap == heaps.SCUDO and not heaps.SCUDO_LIBRARY.exists():
            scudo.link(sysroot(scudo.PACKAGES))


def sysroot(packages: Sequence[str]) -> Path:
    """The sysroot with these packages and their dependencies, fetched on first use."""
    root = sysroots.folder_of(packages)
    if not root.is_dir():
        with locks.held(sysroots.FOLDER / "lock"):
            if not root.is_dir():
                say(f"mtesim: unpacking Debian's arm64 {', '.join(packages)} in {root}")
                try:
                    _make(packages, root)
                except OSError as error:
                    raise UsageError(
                        f"cannot unpack packages in {sysroots.FOLDER}: {error}"
                    ) from None
                _failure_note(packages).unlink(missing_ok=True)
    with suppress(OSError):  # An earlier release put the host's path in etc/passwd.
        _give_home(root)
    return root


def sysroot_unless_failed(packages: Sequence[str]) -> Path:
    """Like `sysroot`, but a failure is remembered, and stands until the apt sources change."""
    if (root := sysroots.folder_of(packages)).is_dir():
        return root
    note, sources = _failure_note(packages), apt_sources.digest()
    advice = f"Builds will not try again until the apt sources change, or you delete {note}"
    with suppress(OSError):
        if note.read_bytes().startswith(f"{sources}\n".encode()):
            raise UsageError(
                f"an earlier build could not fetch arm64 {', '.join(packages)}. {advice}, "
                "which says why"
            )
    try:
        return sysroot(packages)
    except UsageError as error:
        try:
            note.write_bytes(os.fsencode(f"{sources}\n{error}\n"))
        except OSError:
            raise error from None
        raise UsageError(f"{error}\n{advice}") from None


def _failure_note(packages: Sequence[str]) -> Path:
    return Path(f"{sysroots.folder_of(packages)}.failed")


def _make(packages: Sequence[str], root: Path) -> None:
    if not apt.is_installed():
        raise UsageError("Debian's packages need apt-get; unpack them yourself, and give --sysroot")
    with atomic.replacing(root) as draft, TemporaryDirectory(dir=sysroots.FOLDER) as name:
        apt.unpack(_download(packages, Path(name)), draft)
        make_self_contained(draft)
        _give_home(draft)


def _download(packages: Sequence[str], scratch: Path) -> list[Path]:
    """From the user's sources, or else the system's, or else Ubuntu's ports archive."""
    given = apt_sources.given()
    try:
        return _download_from(given, packages, scratch / "first")
    except UsageError:
        if given or not (ports := apt_sources.ubuntu_ports()):
            raise
    say("mtesim: trying Ubuntu's ports archive, which has its arm64 packages")
    (scratch / "ports.list").write_text(ports)
    return _download_from(scratch / "ports.list", packages, scratch / "ports")


def _download_from(sources: Path | None, packages: Sequence[str], scratch: Path) -> list[Path]:
    advice = (
        "If this system's sources have no arm64 packages, "
        f"set {SOURCES_VARIABLE} to a sources.list that has."
    )
    return apt.Apt(scratch, "arm64", sources, advice).download(packages)


def make_self_contained(root: Path) -> None:
    """Keep the links and the dynamic linker of a sysroot from reaching the host's files."""
    for link in list(root.rglob("*")):
        if link.is_symlink() and (target := link.readlink()).is_absolute():
            link.unlink()
            link.symlink_to(os.path.relpath(root / target.relative_to("/"), link.parent))
    for name in ("bin", "lib"):
        if not os.path.lexists(root / name):
            (root / name).symlink_to(f"usr/{name}")
    # Without an empty ld.so.cache, the dynamic linker would read the host's.
    (root / "etc").mkdir(exist_ok=True)
    (root / "etc/ld.so.cache").touch()


def _give_home(root: Path) -> None:
    """Give the guest its own home folder, so that it leaves the user's dotfiles alone."""
    passwd = root / "etc/passwd"
    users = "".join(
        f"guest:x:{uid}:{uid}::{sysroots.GUEST_HOME}:\n" for uid in (os.getuid(), _GEM5_UID)
    )
    if not passwd.exists() or sysroots.GUEST_HOME not in passwd.read_text():
        (root / "home").mkdir(exist_ok=True)
        passwd.write_text(users)
