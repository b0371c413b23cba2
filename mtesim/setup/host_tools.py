"""QEMU's system emulator and cpio, from Debian 13, run through that release's dynamic linker.

gem5's embedded Python imports this module, so it uses the standard library only.
"""

import platform
from pathlib import Path

from mtesim.setup import apt, debian13
from mtesim.util.errors import UsageError

_QEMU = "qemu-system-arm"
# For each host: Debian's name for its architecture, and the dynamic linker.
_HOSTS = {
    "x86_64": ("amd64", "ld-linux-x86-64.so.2"),
    "aarch64": ("arm64", "ld-linux-aarch64.so.1"),
}


def root() -> Path:
    """Where they are unpacked, which happens on first use."""
    if platform.machine() not in _HOSTS:
        raise UsageError(f"--kernel needs an x86-64 or AArch64 host, not {platform.machine()}")
    return debian13.sysroot([_QEMU, "cpio"], _HOSTS[platform.machine()][0])


def command(name: str) -> list[str]:
    libraries = root() / "usr/lib" / f"{platform.machine()}-linux-gnu"
    linker = libraries / _HOSTS[platform.machine()][1]
    return [str(linker), "--library-path", str(libraries), str(root() / "usr/bin" / name)]


def qemu_version() -> str:
    """Debian's, less its epoch."""
    return apt.versions_in(root())[_QEMU].rpartition(":")[2]
