"""Modules for one of Debian's kernels: its drivers for a disk, and those in workloads/modules/.

gem5's embedded Python imports this module, so it uses the standard library only.
"""

import lzma
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from mtesim.setup import apt, debian13, kernel_install, toolchain
from mtesim.spec import kernels
from mtesim.util import atomic, digests
from mtesim.util.errors import UsageError
from mtesim.util.paths import WORKLOADS

SOURCES = WORKLOADS / "modules"

# In an order in which they can be loaded. A kernel may have any of them built in.
_DISK_DRIVERS = "virtio virtio_ring virtio_mmio virtio_blk crc16 mbcache jbd2 crc32c_generic ext4"
_INCLUDES = (
    "{common}/arch/arm64/include",
    "{own}/arch/arm64/include/generated",
    "{common}/include",
    "{own}/include",
    "{common}/arch/arm64/include/uapi",
    "{own}/arch/arm64/include/generated/uapi",
    "{common}/include/uapi",
    "{own}/include/generated/uapi",
)
_OPTIONS = (
    "-nostdinc -std=gnu11 -fms-extensions -O2 -D__KERNEL__ -DMODULE -mgeneral-regs-only -fno-pic "
    "-fno-common -fno-stack-protector -fno-strict-aliasing -fno-asynchronous-unwind-tables "
    "-fno-unwind-tables -fshort-wchar -mbranch-protection=bti"
)


def disk_drivers(kernel: str) -> list[Path]:
    """Modules to load, in order. A user's own kernel must have the drivers built in."""
    if not kernels.version_in(kernel):
        return []
    package = kernel_install.installed_package(kernel).replace("linux-binary-", "linux-modules-")

    def fill(source: apt.Apt, folder: Path) -> None:
        folder.mkdir()
        with TemporaryDirectory(dir=debian13.FOLDER) as name:
            apt.unpack(source.download([package], dependencies=False), Path(name))
            for number, driver in enumerate(_DISK_DRIVERS.split()):
                for found in Path(name).rglob(f"{driver}.ko*"):
                    data = found.read_bytes()
                    plain = lzma.decompress(data) if found.suffix == ".xz" else data
                    (folder / f"{number}-{driver}.ko").write_bytes(plain)

    what = f"the disk drivers of {package}"
    folder = debian13.folder(f"disk-{package}", what, fill, suites=kernel_install.SUITES)
    return sorted(folder.iterdir())


def built(kernel: str, name: str) -> Path:
    """The module of workloads/modules/NAME.c. Its loader must ignore symbols' versions."""
    if not kernels.version_in(kernel):
        raise UsageError(f"the module {name} can be built only for one of Debian's kernels")
    headers, _ = _headers(kernel)
    digest = digests.of_words([digests.of_file(path) for path in sorted(SOURCES.iterdir())])
    module = headers / f"{name}-{digest[:16]}.ko"
    if not module.exists():
        sources = [str(SOURCES / f"{stem}.c") for stem in (name, "identity")]
        script = next(headers.rglob("module.lds"))
        with atomic.replacing(module) as draft:
            linking = ["-nostdlib", "-r", "-T", str(script), "-o", str(draft)]
            command = [toolchain.GCC, "-w", *compiler_flags(kernel, name), *linking, *sources]
            done = subprocess.run(command, capture_output=True, text=True)
            if done.returncode != 0:
                raise UsageError(f"the module {name} does not build for {kernel}:\n{done.stderr}")
    return module


def compiler_flags(kernel: str, name: str) -> list[str]:
    """Linux's own build needs tools that are made for the guest, so we call the compiler."""
    own, common = _headers(kernel)
    first = [f"{common}/include/linux/{header}.h" for header in ("kconfig", "compiler_types")]
    return [
        *_OPTIONS.split(),
        *(f"-isystem{folder.format(common=common, own=own)}" for folder in _INCLUDES),
        *(word for header in first for word in ("-include", header)),
        *(f'-DKBUILD_MODNAME="{name}"', f"-D__KBUILD_MODNAME=kmod_{name}"),
    ]


def _headers(kernel: str) -> tuple[Path, Path]:
    """The folders of the kernel's own headers, and of those that every flavour shares."""
    release = kernel_install.installed_package(kernel).split("-", 2)[2]
    names = [
        f"linux-headers-{release}",
        f"linux-headers-{release.removesuffix('cloud-arm64')}common",
    ]

    def fill(source: apt.Apt, folder: Path) -> None:
        apt.unpack(source.download(names, dependencies=False), folder)

    what = f"the headers of Linux {release}"
    root = debian13.folder(names[0], what, fill, suites=kernel_install.SUITES) / "usr/src"
    return root / names[0], root / names[1]
