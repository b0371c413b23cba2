"""`mtesim doctor`"""

import os
import shutil
from collections.abc import Sequence

from mtesim import workloads
from mtesim.arguments import Parser
from mtesim.errors import UsageError
from mtesim.gem5 import extension, install


def _tool(name: str, package: str) -> tuple[bool, str]:
    found = shutil.which(name)
    return bool(found), found or f"install {name} (Debian and Ubuntu: {package})"


def _gem5() -> dict[str, tuple[bool, str]]:
    try:
        gem5 = install.find()
    except UsageError as error:
        return {"gem5": (False, str(error))}
    fits = extension.fits(gem5.binary)
    return {
        "gem5": (True, f"{gem5.binary}, v{install.SUPPORTED_VERSION}"),
        "extension": (fits, str(extension.LIBRARY) if fits else "run scons"),
    }


def main(argv: Sequence[str]) -> int:
    Parser(prog="mtesim doctor").parse(argv)
    built = all(workloads.load(name).binary.exists() for name in workloads.names())
    findings = {
        "C++ compiler": _tool(os.environ.get("CXX", "g++"), "g++"),
        "cross compiler": _tool("aarch64-linux-gnu-gcc", "gcc-aarch64-linux-gnu"),
        **_gem5(),
        "workloads": (built, ", ".join(workloads.names()) if built else "run scons"),
    }
    for name, (good, detail) in findings.items():
        print(f"{'ok' if good else 'MISSING':<9}{name:<16}{detail}")
    return 0 if all(good for good, _ in findings.values()) else 1
