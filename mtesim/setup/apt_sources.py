"""Which apt sources have arm64 packages: the user's, the system's, or Ubuntu's ports archive.

gem5's embedded Python imports this module, so it uses the standard library only.
"""

import os
import re
import shlex
import subprocess
from pathlib import Path

from mtesim.util import digests
from mtesim.util.errors import UsageError

VARIABLE = "MTESIM_APT_SOURCES"

_PORTS = "http://ports.ubuntu.com/ubuntu-ports"
_KEYRING = Path("/usr/share/keyrings/ubuntu-archive-keyring.gpg")
_MAIN_ARCHIVE = re.compile(r"https?://([\w.-]+\.)?(archive|security)\.ubuntu\.com/")


def given() -> Path | None:
    """The sources.list that the user has named in place of the system's sources."""
    name = os.environ.get(VARIABLE)
    if name and not Path(name).is_file():
        raise UsageError(f"{VARIABLE} is {name}, which is not a file")
    return Path(name).resolve() if name else None


def ubuntu_ports() -> str:
    """A sources.list for the ports archive, with the suites and components of the system's Ubuntu.

    The text is empty unless the system's sources include Ubuntu's main archive or a mirror.
    """
    # A mirror is known by the origin in its Release file, which apt has only after an update.
    targets = [*_package_lists("--no-release-info"), *_package_lists()]
    key = f"[signed-by={_KEYRING}] " if _KEYRING.is_file() else ""
    lines = (
        f"deb {key}{_PORTS} {suite} {component}\n"
        for uri, suite, component, origin in targets
        if (origin == "Ubuntu" or _MAIN_ARCHIVE.match(uri)) and not uri.startswith(_PORTS)
    )
    return "".join(dict.fromkeys(lines))


def digest() -> str:
    """A hash that changes whenever the sources in use do."""
    files = [path] if (path := given()) else _system_files()
    readable = (file for file in files if file.is_file() and os.access(file, os.R_OK))
    return digests.of_words([f"{file} {digests.of_file(file)}" for file in readable])


def _package_lists(*options: str) -> list[list[str]]:
    """The URI, suite, component and origin of each of the system's sources, in either format."""
    text = _ask(
        "apt-get",
        "indextargets",
        *options,
        "--format=$(REPO_URI)\t$(RELEASE)\t$(COMPONENT)\t$(ORIGIN)",
        # These keep apt from writing its caches.
        "--option=Dir::Cache::pkgcache=",
        "--option=Dir::Cache::srcpkgcache=",
        "Created-By: Packages",
    )
    return [line.split("\t", 3) for line in text.splitlines()]


def _system_files() -> list[Path]:
    text = _ask(
        "apt-config", "shell", "A", "Dir::Etc::SourceList/f", "B", "Dir::Etc::SourceParts/d"
    )
    places = [Path(word.partition("=")[2]) for word in shlex.split(text)]
    return [file for place in places for file in (place, *sorted(place.glob("*")))]


def _ask(*command: str) -> str:
    """The command's output, or "" if apt is absent or fails. A later download reports why."""
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    except FileNotFoundError:
        return ""
    return os.fsdecode(done.stdout) if done.returncode == 0 else ""
