"""What Linux is booted with. workloads/system/init.c is the guest's side.

gem5's embedded Python imports this module, so it uses the standard library only.
"""

import os
import shutil
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from mtesim.setup import debian13, host_tools, kernel_install, kernel_modules, quick_install
from mtesim.spec import kernels
from mtesim.spec.runs import Run
from mtesim.util import digests, file_cache
from mtesim.util.errors import UsageError

OWN_FOLDER = ".mtesim"
"""The guest's folder for our own files."""

_ARGUMENTS = (
    "console=ttyAMA0 panic=-1 oops=panic",
    # Addresses that are the same in every run.
    "nokaslr norandmaps",
    # What the model does not have, and what would go on long after the boot.
    "arm64.nosve arm64.nopauth mitigations=off cryptomgr.notests",
    # Pages of 4 KiB, as in syscall emulation, unless a program asks for more.
    "transparent_hugepage=madvise",
)
_LEAST_MIB = 256
_digest = file_cache.until_changed(digests.of_file)


@dataclass(frozen=True)
class Boot:
    image: Path
    arguments: str
    cpus: int
    memory_mib: int
    disk: Path | None = None
    disk_drivers: tuple[Path, ...] = ()

    @property
    def identity(self) -> list[str]:
        """Equal for boots that leave the guest in the same state, which any disk can follow."""
        files = (self.image, *_initial_files(self).values())
        return [*map(_digest, files), self.arguments, str(self.cpus), str(self.memory_mib)]


def of(run: Run) -> Boot:
    """This downloads a packaged kernel, on first use."""
    arguments = " ".join([*_ARGUMENTS, run.kernel_args]).strip()
    kernel = run.kernel or kernels.DEFAULT
    boot = Boot(kernel_install.image(kernel), arguments, run.cpus, memory_mib(run))
    if not run.disk:
        return boot
    drivers = tuple(kernel_modules.disk_drivers(kernel))
    return replace(boot, disk=Path(run.disk), disk_drivers=drivers)


def memory_mib(run: Run) -> int:
    """Half of the machine's, which leaves room for any tag store."""
    memory = run.machine().count("dram.size_mib") // 2
    if memory < _LEAST_MIB:
        raise UsageError(f"--kernel needs a dram.size_mib of {2 * _LEAST_MIB} or more")
    return memory


def files_of(run: Run) -> list[Path]:
    """The kernel, and the files of ours on which any run under it depends."""
    ours = [*kernels.LIBRARIES.glob("*.so"), *kernels.SCRIPTS.glob("*.sh")]
    ours += kernel_modules.SOURCES.iterdir() if run.module else ()
    return [
        of(run).image,
        kernels.INIT,
        kernels.WARM_TICKS,
        quick_install.SYSTEM_PLUGIN,
        *sorted(ours),
    ]


def commands() -> dict[str, Path]:
    """The static programs that every guest has."""
    folder = debian13.sysroot(["busybox-static", "bash-static"]) / "usr/bin"
    return {"busybox": folder / "busybox", "bash": folder / "bash-static"}


def _initial_files(boot: Boot) -> dict[str, Path]:
    return {
        "init": kernels.INIT,
        **{f"{OWN_FOLDER}/{name}": path for name, path in commands().items()},
        f"{OWN_FOLDER}/boot": kernels.SCRIPTS / "boot.sh",
        **({f"{OWN_FOLDER}/mount": kernels.SCRIPTS / "mount.sh"} if boot.disk else {}),
        **{f"{OWN_FOLDER}/{path.name}": path for path in boot.disk_drivers},
    }


def write_initramfs(boot: Boot, path: Path) -> None:
    with TemporaryDirectory() as name, path.open("wb") as archive:
        root, files = Path(name), _initial_files(boot)
        (root / OWN_FOLDER).mkdir()
        for member, source in files.items():
            shutil.copyfile(source, root / member)
        members = [OWN_FOLDER, *files]
        for member in members:
            (root / member).chmod(0o755)
            os.utime(root / member, (0, 0))
        subprocess.run(
            [
                *host_tools.command("cpio"),
                "-o",
                "-H",
                "newc",
                "-R",
                "0:0",
                "--reproducible",
                "--quiet",
            ],
            input="\n".join(members).encode(),
            stdout=archive,
            cwd=root,
            check=True,
        )
