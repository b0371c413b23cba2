"""Running our SConstruct when something that it makes is missing or out of date."""

import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from mtesim.setup import extension, packages, plugin_build
from mtesim.setup import quick_install as quick
from mtesim.setup.gem5_install import SUPPORTED, Gem5
from mtesim.spec import kernels, plugins, workloads
from mtesim.util import locks
from mtesim.util.errors import UsageError
from mtesim.util.paths import BUILD, EXTENSION, MODEL, QUICKSIM, ROOT, WORKLOADS

_SOURCE_SUFFIXES = (".c", ".h", ".cc", ".hh", ".py")


def scons(targets: Sequence[str] = ()) -> int:
    """Build, one process at a time, with SCons's output on standard error."""
    with locks.held(BUILD / "lock"):
        command = [sys.executable, "-m", "SCons", "-Q", *targets]
        return subprocess.call(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=2)


def workloads_built() -> bool:
    # Reading a workload's declarations is slow, so only one that is missing is asked.
    return all(
        workloads.binary_of(name, compiler).exists() or workloads.load(name).debian
        for name in workloads.names()
        for compiler in workloads.COMPILERS
    )


def ensure_extension(gem5: Gem5) -> None:
    """Have the gem5 extension, its lender and the workloads ready. It is quick when they are."""
    try:
        _ensure("extension", [EXTENSION, MODEL], extension.fits(gem5.binary), ["build"])
    except UsageError as error:
        if gem5.is_tested:
            raise
        raise UsageError(
            f"{error}. gem5 {gem5.version} is untested, and any compiler error above names what "
            f"it has changed. We test {SUPPORTED}"
        ) from None
    _ensure("lender", [QUICKSIM, MODEL], quick.LENDER.exists(), ["build", "quick"])
    quick.QEMU.ensure()


def ensure_plugin() -> None:
    """Have the quick engine's QEMU plugin and the workloads ready."""
    exists = quick.PLUGIN.exists() and plugin_build.STORE_DESCRIBER.exists()
    _ensure("quick", [QUICKSIM, MODEL, plugins.OLD_MODEL], exists, ["build", "quick"])


def ensure_system() -> None:
    """Have the plugin for QEMU's system emulator, and a booted guest's programs, ready."""
    exists = quick.SYSTEM_PLUGIN.exists() and kernels.INIT.exists()
    _ensure("system", [QUICKSIM, MODEL, plugins.OLD_MODEL], exists, ["build", "quick"])


def ensure_mechanisms(sources: Iterable[str] = ()) -> None:
    """Have the bundled plug-ins and these built, after which their keys are known."""
    if wanted := plugins.with_bundled(sources):
        ensure_plugin_tools()
        plugin_build.ensure(map(str, wanted))


def ensure_plugin_tools() -> None:
    exists = plugin_build.DESCRIBER.exists() and plugin_build.STORE_DESCRIBER.exists()
    _ensure("plugin-tools", [MODEL, plugins.OLD_MODEL], exists, ["build"])


def _ensure(target: str, folders: Sequence[Path], exists: bool, needs: Sequence[str]) -> None:
    # The stamp is as old as the newest source at the start of the last build that succeeded.
    stamp = BUILD / f"checked-{target}"
    newest = max(
        os.stat(f"{parent}/{name}").st_mtime_ns  # noqa: PTH116
        for folder in (*folders, WORKLOADS)
        for parent, _, names in os.walk(folder)
        for name in names
        if name.endswith(_SOURCE_SUFFIXES)
    )
    if exists and workloads_built() and stamp.exists() and stamp.stat().st_mtime_ns >= newest:
        return
    packages.install(needs)
    if scons([target, "workloads"]) != 0:
        raise UsageError("the build failed; `mtesim doctor` says what is installed")
    stamp.touch()
    os.utime(stamp, ns=(newest, newest))
