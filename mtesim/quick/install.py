"""What the quick engine is made of: our plugin, and a pinned QEMU from conda-forge."""

import asyncio
import functools
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from mtesim import locks
from mtesim.errors import UsageError
from mtesim.paths import BUILD, ROOT

PLUGIN = BUILD / "quick" / "quicksim.so"
LLVM_CONFIG = os.environ.get("LLVM_CONFIG") or "llvm-config-19"

QEMU_VERSION = "10.2.2"
_CHANNEL, _PACKAGE = "conda-forge", "qemu-execve-aarch64"
_PREFIX = ROOT / ".tools" / f"qemu-{QEMU_VERSION}"
_COMPLETE = _PREFIX / "complete"
"""Written last, so that an interrupted installation is not taken for a whole one."""


def find_qemu() -> Path | None:
    """The binary that $MTESIM_QEMU names, or else the one that `ensure_qemu` has installed."""
    if given := os.environ.get("MTESIM_QEMU"):
        if not (found := shutil.which(given)):
            raise UsageError(f"MTESIM_QEMU is {given}, which is not a program")
        return Path(found).resolve()
    binary = _PREFIX / "bin" / _PACKAGE
    return binary if _COMPLETE.exists() and binary.exists() else None


@functools.cache
def qemu_version(binary: Path) -> str:
    """Refuse a QEMU whose plugin interface is not the one that we use."""
    try:
        said = subprocess.run([binary, "--version"], capture_output=True, text=True).stdout
    except OSError as error:
        raise UsageError(f"cannot run {binary}: {error.strerror}") from None
    version = re.search(r"version (10\.[12]\.\d+)", said)
    if not version:
        raise UsageError(f"{binary} is not QEMU 10.1 or 10.2, which the quick engine needs")
    return version[1]


def conda_client() -> str | None:
    names = (
        os.environ.get("MAMBA_EXE"),
        "micromamba",
        "mamba",
        os.environ.get("CONDA_EXE"),
        "conda",
    )
    return next(filter(None, map(shutil.which, filter(None, names))), None)


def ensure_qemu() -> Path:
    """Install QEMU if need be. Packages that an earlier attempt downloaded are used again."""
    if found := find_qemu():
        return found
    with locks.held(_PREFIX.parent / "lock"):
        if found := find_qemu():
            return found
        client = conda_client()
        print(
            f"mtesim: installing QEMU {QEMU_VERSION} from {_CHANNEL} in {_PREFIX}, "
            f"with {client or 'py-rattler'} (about 550 MB)",
            file=sys.stderr,
        )
        shutil.rmtree(_PREFIX, ignore_errors=True)
        problem = _install_with_client(client) if client else _install_with_rattler()
        binary = _PREFIX / "bin" / _PACKAGE
        if problem or not binary.exists():
            raise UsageError(
                f"QEMU could not be installed: {problem or 'the package has no such program'}\n"
                f"  Run this again, or install {_PACKAGE}={QEMU_VERSION} from {_CHANNEL} in any "
                f"conda environment and set MTESIM_QEMU to its bin/{_PACKAGE}."
            )
        _COMPLETE.touch()
    return binary


def _install_with_client(client: str) -> str | None:
    """Return what went wrong, if anything did."""
    command = [client, "create", "--yes", "--prefix", str(_PREFIX), "--override-channels"]
    command += ["--channel", _CHANNEL, f"{_PACKAGE}={QEMU_VERSION}"]
    if not sys.stderr.isatty():
        command.append("--quiet")
    status = subprocess.call(command, stdin=subprocess.DEVNULL, stdout=sys.stderr)
    return f"{client} ended with status {status}" if status else None


def _install_with_rattler() -> str | None:
    import rattler

    async def install() -> None:
        records = await rattler.solve(
            [_CHANNEL],
            [f"{_PACKAGE} =={QEMU_VERSION}"],
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, _PREFIX, show_progress=sys.stderr.isatty())

    try:
        asyncio.run(install())
    except Exception as error:  # Its errors have no base class of their own.
        return f"py-rattler says: {error}"
    return None
