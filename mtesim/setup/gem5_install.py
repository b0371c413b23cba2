"""The user's own gem5: finding the tree, and checking that it is not too old."""

import hashlib
import mmap
import os
import re
from dataclasses import dataclass
from pathlib import Path

from mtesim.util.errors import UsageError

VERSIONS = ("24.0.0.1", "24.1.0.0")
DEVELOPMENT = "DEVELOP-FOR-25.0"
"""Months of commits have this name. We test one, fd8151994de6, so each build is also checked."""
SUPPORTED = " or ".join(f"v{version}" for version in VERSIONS)
INSTRUCTIONS = "https://www.gem5.org/documentation/general_docs/building"
_OLDEST_RELEASE = (24, 0)
_BINARY = Path("build/ARM/gem5.opt")
_REGISTRY = re.compile(rb"__pybind11_internals_v\d+(_gcc|_clang)_libstdcpp(_cxxabi\d+)__")


@dataclass(frozen=True)
class Gem5:
    """A source tree with its ARM gem5.opt built."""

    root: Path
    version: str

    @property
    def binary(self) -> Path:
        return self.root / _BINARY

    @property
    def build(self) -> Path:
        return self.binary.parent

    @property
    def is_tested(self) -> bool:
        return self.version in VERSIONS


def release_of(version: str) -> tuple[int, int]:
    """The first two numbers of "24.1.0.0" or of "DEVELOP-FOR-25.0". Zeros if it has none."""
    numbers = re.search(r"(\d+)\.(\d+)", version)
    return (int(numbers[1]), int(numbers[2])) if numbers else (0, 0)


def find() -> Gem5:
    """The tree at $GEM5, which may also name its binary, or else at ~/gem5."""
    return at(Path(os.environ.get("GEM5") or "~/gem5").expanduser().resolve())


def at(given: Path) -> Gem5:
    """`given` is a tree, or its binary."""
    root = given.parents[2] if given.match(str(_BINARY)) else given
    try:
        source = (root / "src/base/version.cc").read_text(encoding="utf-8")
    except OSError:
        raise UsageError(
            f"there is no gem5 source tree at {root}: "
            f"build gem5 {SUPPORTED} ({INSTRUCTIONS}) and set GEM5 to its folder"
        ) from None

    version = re.search(r'gem5Version = "([^"]*)"', source)
    if not version or release_of(version[1]) < _OLDEST_RELEASE:
        raise UsageError(
            f"the gem5 at {root} is version {version[1] if version else 'unknown'}: "
            f"set GEM5 to a built {SUPPORTED}, which mtesim supports"
        )
    gem5 = Gem5(root, version[1])
    if not gem5.binary.is_file() or not (gem5.build / "gem5py_m5").is_file():
        raise UsageError(
            f"the gem5 at {root} is not built: build its {_BINARY} ({INSTRUCTIONS}), "
            "and keep the build folder"
        )
    return gem5


def fingerprint(binary: Path) -> str:
    """Tell builds apart without reading a gigabyte: the build ID and the layout are at the ends."""
    end = 1 << 16
    with binary.open("rb") as file:
        head = file.read(end)
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - end))
        return f"{size}-{hashlib.sha256(head + file.read()).hexdigest()[:32]}"


def binding_macros(binary: Path) -> dict[str, str]:
    """The macros with which any compiler's pybind11 finds the classes that this gem5 has bound.

    pybind11 keeps a registry for each compiler and version of it, although GCC and Clang share
    one ABI on libstdc++. Any other toolchain gets none, and has to build the extension itself.
    """
    with binary.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as image:
        if name := _REGISTRY.search(image):
            compiler, abi = map(bytes.decode, name.groups())
            return {"PYBIND11_COMPILER_TYPE": compiler, "PYBIND11_BUILD_ABI": abi}
    return {}
