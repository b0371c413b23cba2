"""Where an installed mtesim builds.

A wheel carries the sources, but its folder may not be writable. So the sources go to the user's
cache, in the shape of a checkout. gem5's embedded Python imports this module.
"""

import hashlib
import os
import shutil
from pathlib import Path

from mtesim.util import atomic
from mtesim.util.errors import UsageError

SOURCES_NAME = "source"


def home() -> Path:
    if given := os.environ.get("MTESIM_HOME"):
        return Path(given).resolve()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve() / "mtesim"


def of(package: Path) -> Path:
    """The build folder. Each installation has its own, so an upgrade never reuses a build."""
    sources = package / SOURCES_NAME
    identity = os.fsencode(f"{package} {(package / '__init__.py').stat().st_mtime_ns}")
    folder = home() / hashlib.sha256(identity).hexdigest()[:12]
    if folder.is_dir():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with atomic.replacing(folder) as draft:
            shutil.copytree(sources, draft)
            (draft / package.name).symlink_to(package)
    except OSError as error:
        if not folder.is_dir():  # Otherwise another mtesim was first.
            raise UsageError(
                f"cannot make a folder to build in at {folder.parent}: {error.strerror or error}; "
                "set MTESIM_HOME to one that you can write"
            ) from None
    return folder
