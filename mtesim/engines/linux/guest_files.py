"""Which of the host's files a booted guest gets, and under what names."""

import os
import posixpath
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from mtesim.engines import guest_view
from mtesim.engines.linux import boot, libraries
from mtesim.setup import debian13, kernel_modules
from mtesim.spec import heaps, kernels, programs, workloads
from mtesim.spec.programs import Program
from mtesim.spec.runs import Run
from mtesim.util.errors import UsageError
from mtesim.util.paths import BUILD, GUEST_BUILD

WORKING_FOLDER = guest_view.nested("cwd")
"""As in syscall emulation."""

_GUESTS_OWN = (
    "/bin",
    "/dev",
    "/etc",
    "/lib",
    "/proc",
    "/sbin",
    "/sys",
    "/usr/bin",
    "/usr/lib",
    "/usr/sbin",
    "/usr/share",
)
"""A word of the command under these names the guest's file, and not the host's."""
_NOT_NEEDED = tuple(f"/usr/share/{name}" for name in ("doc", "info", "locale", "man"))
_CROSS_SYSROOT = Path("/usr/aarch64-linux-gnu")
_LINKER = "lib/ld-linux-aarch64.so.1"
_LIBRARY_FOLDER = "/usr/lib/aarch64-linux-gnu"
_MOST_FILES = 100_000


@dataclass
class GuestFiles:
    most_bytes: int
    copied: dict[str, Path] = field(default_factory=dict)
    """By the guest's path. A link is followed."""
    links: dict[str, str] = field(default_factory=dict)
    users: list[Path] = field(default_factory=list)
    """Those of the copied files that are the user's own."""
    program: Program | None = None
    """None for a script, and for a command of the guest's."""
    _bytes: int = 0

    def add(self, guest: str, host: Path) -> None:
        self._bytes += 0 if guest in self.copied or host.is_dir() else host.stat().st_size
        self.copied[guest] = host
        if self._bytes > self.most_bytes:
            raise UsageError(
                f"with {host}, the guest's files take over {self.most_bytes >> 20:,} MiB, "
                "and must fit its memory: give it fewer, or --set a larger dram.size_mib"
            )
        if len(self.copied) > _MOST_FILES:
            raise UsageError(f"with {host}, the guest would get over {_MOST_FILES:,} files")

    def add_tree(self, guest: str, host: Path) -> None:
        """Links within the tree stay links. Devices, pipes and sockets are left out."""
        self.add(guest, host)
        for child in sorted(host.iterdir()) if host.is_dir() else ():
            name = posixpath.join(guest, child.name)
            if child.is_symlink():
                self.links[name] = str(child.readlink())
            elif (child.is_file() or child.is_dir()) and name not in _NOT_NEEDED:
                self.add_tree(name, child)

    def add_libraries(self, root: Path) -> None:
        """What the programs so far need of a sysroot."""
        programs_so_far = [path for path in self.copied.values() if path.is_file()]
        if needed := libraries.needed_by(programs_so_far, root):
            self.add(f"/{_LINKER}", root / _LINKER)
        for library in needed:
            if (name := f"{_LIBRARY_FOLDER}/{library.name}") not in self.copied:
                self.add(name, library)


def of(run: Run) -> GuestFiles:
    """This downloads a server's packages, on first use."""
    files = GuestFiles(most_bytes=(boot.memory_mib(run) << 20) * 2 // 5)
    try:
        if run.workload:
            files.add(_in_guest(run.command("")[0]), run.built_executable())
        else:
            _add_program(files, run)
        if run.is_server:
            _add_server(files, workloads.load(run.workload or ""))
        if run.kernel and run.module:
            files.add(_in_guest(f"{run.module}.ko"), kernel_modules.built(run.kernel, run.module))
        for path in run.copies:
            before = len(files.copied)
            files.add_tree(_in_guest(path), Path(path))
            files.users += list(files.copied.values())[before:]
        if not (run.workload or run.root() or run.disk) and (_CROSS_SYSROOT / _LINKER).exists():
            files.add_libraries(_CROSS_SYSROOT)
    except OSError as error:
        raise UsageError(f"cannot read {error.filename}: {error.strerror}") from None
    return files


def _in_guest(path: str) -> str:
    return "/" + posixpath.normpath(posixpath.join(WORKING_FOLDER, path)).lstrip("/")


def _add_server(files: GuestFiles, workload: workloads.Workload) -> None:
    root = debian13.sysroot(workload.packages)
    for name in workload.files:
        files.add_tree(name, root / name.lstrip("/"))
    files.add(f"/{boot.OWN_FOLDER}/libtagged-mmap.so", kernels.LIBRARIES / "libtagged-mmap.so")
    files.add(f"{_LIBRARY_FOLDER}/libjemalloc.so.2", kernels.LIBRARIES / "libjemalloc.so")
    files.add_libraries(root)


def _add_program(files: GuestFiles, run: Run) -> None:
    if root := run.root():
        if not Path(root).is_dir():
            raise UsageError(f"the sysroot {root} is not a folder")
        files.add_tree("/", Path(root))
    if run.preloaded_heap():
        files.add(f"{GUEST_BUILD}/{heaps.LIBRARY.relative_to(BUILD)}", heaps.LIBRARY)
    for word in _hosts_files(run):
        files.add(_in_guest(word), Path(word))
        files.users.append(Path(word))

    name = run.words[0]
    path = run.executable()
    if _is_guests_own(name) and not (root and path.is_relative_to(root)):
        return
    if (run.disk or "/" not in name) and not path.is_file():  # On the disk, or along the PATH.
        return
    with path.open("rb") as file:
        first_line = file.readline(256)
    if first_line.startswith(b"\x7fELF") or b"\0" in first_line:
        files.program = programs.inspect(path, allow_dynamic=True)
        if not run.disk:
            files.program.find_sysroot(root)
        run.check_heap(files.program)
    elif first_line.startswith(b"#!") and first_line.endswith(b"\r\n"):
        raise UsageError(f"{name} has Windows line endings, which a shell cannot read")


def argv_of(run: Run, engine: str) -> list[str]:
    """A file in the working folder is run from there, as in syscall emulation."""
    name, *arguments = run.command(engine)
    return [f"./{name}" if "/" not in name and Path(name).is_file() else name, *arguments]


def _is_guests_own(word: str) -> bool:
    return any(Path(posixpath.normpath(word)).is_relative_to(folder) for folder in _GUESTS_OWN)


def _hosts_files(run: Run) -> Iterator[str]:
    """The words of the command, and the values of --option=VALUE, that name a file."""
    for word in run.words:
        for name in dict.fromkeys([word, word.partition("=")[2]]):
            with suppress(OSError, ValueError):  # Any text may be an argument.
                in_sysroot = run.on_host(name) != Path(name)
                if os.path.isfile(name) and not in_sysroot and not _is_guests_own(name):  # noqa: PTH113
                    yield name
