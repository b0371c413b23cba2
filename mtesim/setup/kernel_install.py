"""Finding the kernel that --kernel names: one of Debian's cloud kernels, or the user's own.

gem5's embedded Python imports this module, so it uses the standard library only.
"""

import gzip
import re
import struct
import zlib
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from mtesim.setup import apt, debian13
from mtesim.spec import kernels
from mtesim.util.errors import UsageError

SUITES = (debian13.SUITE, f"{debian13.SUITE}-backports", "bookworm")
# From 6.19 the image is in linux-binary, which sorts first.
_PACKAGE = re.compile(r"linux-(?:binary|image)-(\d+\.\d+(?:\.\d+)?)(?:-(\d+)|\+\w+)-cloud-arm64")
_IMAGE, _IMAGE_MAGIC = "Image", b"ARM\x64"
# What an arm64 Image, a gzip file and a self-decompressing EFI image have, and at what offset.
_SIGNATURES = ((56, _IMAGE_MAGIC), (0, b"\x1f\x8b"), (4, b"zimg"))


def image(kernel: str) -> Path:
    """The file to boot. A packaged kernel is downloaded on first use, and then stays as it is."""
    if not kernels.version_in(kernel):
        return _checked(Path(kernel))

    def fill(source: apt.Apt, folder: Path) -> None:
        package = package_of(kernel, source.names("linux-"), source.advice)
        with TemporaryDirectory(dir=debian13.FOLDER) as name:
            apt.unpack(source.download([package], dependencies=False), Path(name))
            folder.mkdir()
            next(p for p in Path(name).rglob("vmlinuz*") if not p.is_symlink()).rename(
                folder / _IMAGE
            )
            (Path(name) / apt.MANIFEST).rename(folder / apt.MANIFEST)

    what = f"Debian's arm64 Linux {kernel}"
    return debian13.folder(f"linux-{kernel}", what, fill, suites=SUITES) / _IMAGE


def installed_package(version: str) -> str:
    """The package from which `image` took a kernel."""
    return next(iter(apt.versions_in(image(version).parent)))


def uncompressed(path: Path) -> bytes:
    """The Image within a kernel's file."""
    data = path.read_bytes()
    try:
        if data.startswith(b"zimg", 4):
            start, size = struct.unpack_from("<II", data, 8)
            data = data[start : start + size]
        if not data.startswith(_IMAGE_MAGIC, 56):
            data = gzip.decompress(data)
    except (OSError, EOFError, zlib.error, struct.error):
        data = b""
    if not data.startswith(_IMAGE_MAGIC, 56):
        raise UsageError(
            f"{path} is damaged, or is not compressed with gzip; "
            "give the file arch/arm64/boot/Image of a kernel's build"
        )
    return data


def package_of(version: str, packages: Iterable[str], advice: str = "") -> str:
    """The newest package of a series, such as 6.12, or the package of one release."""
    found = {
        name: (*map(int, match[1].split(".")), int(match[2] or 0))
        for name in sorted(packages)
        if (match := _PACKAGE.fullmatch(name))
    }
    wanted = tuple(map(int, version.split(".")))
    if fitting := [name for name in found if found[name][: len(wanted)] == wanted]:
        return max(fitting, key=lambda name: found[name])
    if not found:
        raise UsageError(f"found none of Debian's kernels\n{advice}")
    series = ", ".join(f"{a}.{b}" for a, b in sorted({key[:2] for key in found.values()}))
    releases = {".".join(map(str, key[:3])) for key in found.values() if key[:2] == wanted[:2]}
    raise UsageError(
        f"Debian has no kernel {version}; it has {', '.join(sorted(releases)) or series}"
    )


def _checked(path: Path) -> Path:
    try:
        with path.open("rb") as file:
            head = file.read(64)
    except OSError as error:
        raise UsageError(f"cannot read the kernel {path}: {error.strerror}") from None
    if any(head.startswith(signature, offset) for offset, signature in _SIGNATURES):
        return path
    what = "an ELF file" if head.startswith(b"\x7fELF") else "not an arm64 kernel"
    raise UsageError(f"{path} is {what}; give the file arch/arm64/boot/Image of a kernel's build")
