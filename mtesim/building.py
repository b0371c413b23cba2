"""Running our SConstruct when something that it makes is missing or out of date."""

import fcntl
import os
import subprocess
import sys
from collections.abc import Sequence

from mtesim import workloads
from mtesim.errors import UsageError
from mtesim.gem5 import extension
from mtesim.gem5.install import Gem5
from mtesim.paths import BUILD, EXTENSION, ROOT, WORKLOADS

_CHECKED = BUILD / "checked"
"""As old as the start of the last build that `ensure` saw through."""


def scons(targets: Sequence[str] = ()) -> int:
    """Build, one process at a time, with SCons's output on standard error."""
    BUILD.mkdir(exist_ok=True)
    with (BUILD / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        command = [sys.executable, "-m", "SCons", "-Q", *targets]
        return subprocess.call(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr)


def ensure(gem5: Gem5) -> None:
    """Have the extension and the workloads ready. It is quick when they are."""
    sources = [*EXTENSION.rglob("*.[ch][ch]"), *EXTENSION.glob("*.py"), *WORKLOADS.rglob("*.[ch]")]
    newest = max(source.stat().st_mtime_ns for source in sources)
    if (
        _CHECKED.exists()
        and _CHECKED.stat().st_mtime_ns >= newest
        and extension.fits(gem5.binary)
        and all(workloads.load(name).binary.exists() for name in workloads.names())
    ):
        return
    if not extension.fits(gem5.binary):
        print(f"mtesim: building the extension for {gem5.binary}", file=sys.stderr)
    if scons(["--silent", "extension", "workloads"]) != 0:
        raise UsageError("the build failed; `mtesim doctor` says what is installed")
    _CHECKED.touch()
    os.utime(_CHECKED, ns=(newest, newest))
