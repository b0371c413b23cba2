"""Downloading Debian's packages with an apt state of our own, which needs no root.

gem5's embedded Python imports this module, so it uses the standard library only.
"""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from mtesim.util.errors import UsageError

MANIFEST = "packages.txt"
"""A file beside unpacked packages, with the name and version of each."""


class Apt:
    """apt for a machine of `architecture` that has no packages. No `sources` means the system's."""

    def __init__(self, scratch: Path, architecture: str, sources: Path | None, advice: str) -> None:
        """`advice` ends the message if a download fails."""
        for folder in ("lists/partial", "archives/partial", "empty"):
            (scratch / folder).mkdir(parents=True)
        (scratch / "status").touch()
        options = {
            "APT::Architecture": architecture,
            "APT::Architectures": architecture,
            "APT::Sandbox::User": "root",  # apt's own user could not write here.
            "Acquire::Languages": "none",
            "Debug::NoLocking": "true",
            "Dir::Cache": scratch,
            "Dir::State": scratch,
            "Dir::State::status": scratch / "status",
        }
        if sources:
            options["Dir::Etc::SourceList"] = sources
            options["Dir::Etc::SourceParts"] = scratch / "empty"
        self._options = [f"--option={key}={value}" for key, value in options.items()]
        self._archives = scratch / "archives"
        # A failed update is not fatal, since another source may have the packages.
        update = subprocess.run(
            ["apt-get", "-qq", *self._options, "update"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        self.advice = update.stderr.decode(errors="replace") + advice

    def names(self, prefix: str) -> list[str]:
        return _run("apt-cache", *self._options, "pkgnames", prefix).split()

    def download(self, packages: Sequence[str], *, dependencies: bool = True) -> list[Path]:
        whole = ("install", "--download-only", "--no-install-recommends")
        action = whole if dependencies else ("download",)
        try:
            _run("apt-get", "-qq", *self._options, *action, "--", *packages, cwd=self._archives)
        except UsageError as error:
            raise UsageError(f"{error}\n{self.advice}") from None
        return sorted(self._archives.glob("*.deb"))


def is_installed() -> bool:
    return bool(shutil.which("apt-get"))


def unpack(archives: Sequence[Path], folder: Path) -> None:
    manifest = []
    for archive in archives:
        _run("dpkg-deb", "--extract", str(archive), str(folder))
        manifest.append(_run("dpkg-deb", "--show", str(archive)))
    (folder / MANIFEST).write_text("".join(manifest))


def versions_in(folder: Path) -> dict[str, str]:
    """Of the packages that were unpacked there."""
    return dict(line.split("\t") for line in (folder / MANIFEST).read_text().splitlines())


def _run(*command: str, cwd: Path | None = None) -> str:
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, cwd=cwd
    )
    if done.returncode != 0:
        raise UsageError(f"{command[0]} says: {done.stderr.strip()}")
    return done.stdout
