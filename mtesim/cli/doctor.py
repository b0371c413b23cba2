"""`mtesim doctor`"""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from mtesim.setup import (
    apt,
    building,
    conda,
    debian13,
    extension,
    gem5_install,
    packages,
    toolchain,
)
from mtesim.setup import quick_install as quick
from mtesim.spec import workloads
from mtesim.util.arguments import Parser
from mtesim.util.errors import UsageError

Findings = dict[str, tuple[bool, str]]
_BUILD = "run mtesim build"


def _packages(group: str, found: str) -> tuple[bool, str]:
    missing = packages.missing([group])
    return not missing, f"apt-get install {' '.join(missing)}" if missing else found


def _common() -> Findings:
    built = building.workloads_built()
    return {
        "Python": (True, f"{sys.version.split()[0]} in {sys.prefix}"),
        "compilers": _packages("build", "for the host and for AArch64"),
        "wasm2c": _tool(toolchain.WASM2C, str),
        "workloads": (built, f"{len(workloads.names())}, from GCC and clang" if built else _BUILD),
    }


def _tool(tool: conda.Tool, describe: Callable[[Path], str]) -> tuple[bool, str]:
    try:
        if binary := tool.find():
            return True, describe(binary)
    except UsageError as error:
        return False, str(error)
    return False, f"{_BUILD}, which will use {conda.client() or 'py-rattler'}"


def _quick() -> Findings:
    built = quick.PLUGIN.exists()
    return {
        "LLVM": _packages("quick", quick.LLVM_CONFIG),
        "QEMU": _tool(quick.QEMU, lambda binary: f"{binary}, v{quick.qemu_version(binary)}"),
        "plugin": (built, str(quick.PLUGIN) if built else _BUILD),
    }


def _gem5() -> Findings:
    try:
        gem5 = gem5_install.find()
    except UsageError as error:
        return {"gem5": (False, str(error))}
    fits = extension.fits(gem5.binary)
    return {
        "gem5": (True, f"{gem5.binary}, v{gem5.version}"),
        "extension": (fits, str(extension.LIBRARY) if fits else _BUILD),
    }


def _kernels() -> str:
    if not apt.is_installed():
        return "needs apt-get, with which to download Debian's kernel and emulator"
    versions = sorted(image.parent.name for image in debian13.FOLDER.glob("linux-*/Image"))
    return f"has {', '.join(versions)}" if versions else "downloads what it needs on first use"


def main(argv: Sequence[str]) -> int:
    """Change nothing. Succeed if either engine is ready."""
    Parser(prog="mtesim doctor").parse(argv)
    sections = {"Both engines": _common(), "The quick engine": _quick(), "gem5": _gem5()}
    for title, findings in sections.items():
        print(title)
        for name, (good, detail) in findings.items():
            print(f"  {'ok' if good else 'MISSING':<9}{name:<11}{detail}")
    print(f"--kernel\n  {_kernels()}")
    common, *each = (all(good for good, _ in found.values()) for found in sections.values())
    ready = [name for name, good in zip(("quick", "gem5"), each, strict=True) if common and good]
    print(f"Ready: {' and '.join(ready) or 'neither engine'}")
    return 0 if ready else 1
