"""The tar archive from which a booted guest's init makes a run."""

import io
import os
import stat
import tarfile
from collections.abc import Iterable
from pathlib import Path

from mtesim.engines.linux import boot, guest_files
from mtesim.engines.linux.guest_files import GuestFiles
from mtesim.spec import kernels
from mtesim.spec.runs import Run
from mtesim.util.errors import UsageError

NAME = "job.tar"

_PATH = "PATH=/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"
_USERS = b"root:x:0:0::/:/bin/sh\nserver:x:1000:1000::/tmp:/bin/sh\n"
_GROUPS = b"root:x:0:\nserver:x:1000:\nnogroup:x:65534:\n"
_TAG_GENERATOR_PERIOD = 65535
# Each layout takes this much more memory first, which moves the program's physical frames.
_LAYOUT_BYTES, _LAYOUTS = 37 * 4096, 256


def write(
    path: Path, run: Run, files: GuestFiles, engine: str, stdin: int, *, has_markers: bool
) -> None:
    """If the descriptor `stdin` is a file, the guest gets a copy. It reads a pipe as it runs."""
    own = f"/{boot.OWN_FOLDER}"
    text = _rest_of(stdin, files.most_bytes // 4)
    environment = run.environment() + ([] if "PATH" in run.env else [_PATH])
    options = [
        guest_files.WORKING_FOLDER,
        "" if text is None else f"{own}/stdin",
        str(run.seed % _TAG_GENERATOR_PERIOD),
        "follows itself" if run.is_server else "",
    ]
    # A server warms itself, and a program with no markers is measured from its cold start.
    launcher = (
        {f"{own}/warm-ticks": kernels.WARM_TICKS} if has_markers and not run.is_server else {}
    )
    made = {
        f"{own}/layout": bytes(run.layout % _LAYOUTS * _LAYOUT_BYTES),
        f"{own}/argv": _joined([*launcher, *guest_files.argv_of(run, engine)]),
        f"{own}/environment": _joined(environment),
        f"{own}/options": _joined(options),
        f"{own}/stdin": text or b"",
        f"{own}/preferred_mode": f"{run.machine()['mte.preferred_mode']}\n".encode(),
        f"{own}/setup": (kernels.SCRIPTS / "setup.sh").read_bytes(),
        f"{own}/collect": (kernels.SCRIPTS / "collect.sh").read_bytes(),
    }
    with tarfile.open(path, "w", format=tarfile.GNU_FORMAT) as archive:
        for name, content in made.items():
            archive.addfile(_member(name, len(content)), io.BytesIO(content))
        archive.addfile(_member(guest_files.WORKING_FOLDER, kind=tarfile.DIRTYPE))
        for name, host in (files.copied | launcher).items():
            _add(archive, name, host)
        for name, target in files.links.items():
            link = _member(name, kind=tarfile.SYMTYPE)
            link.linkname = target
            archive.addfile(link)
        for name, content in (("/etc/passwd", _USERS), ("/etc/group", _GROUPS)):
            if not run.disk and (run.debian or name not in files.copied):
                archive.addfile(_member(name, len(content)), io.BytesIO(content))


def _add(archive: tarfile.TarFile, name: str, host: Path) -> None:
    if host.is_dir():
        if name not in ("/", "/tmp", "/dev", "/proc", "/sys"):  # The guest has its own.
            archive.addfile(_member(name, kind=tarfile.DIRTYPE))
        return
    try:
        with host.open("rb") as file:
            archive.addfile(_member(name, os.fstat(file.fileno()).st_size), file)
    except PermissionError as error:
        raise UsageError(f"cannot read {host}: {error.strerror}") from None


def _member(name: str, size: int = 0, kind: bytes = tarfile.REGTYPE) -> tarfile.TarInfo:
    """Owners, times and permissions are the same on every host, and so are the cycles."""
    member = tarfile.TarInfo(name.lstrip("/"))
    member.size, member.type, member.mode = size, kind, 0o755
    return member


def _joined(words: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(word) + b"\0" for word in words)


def _rest_of(descriptor: int, most_bytes: int) -> bytes | None:
    """None unless the descriptor is a file's. Its offset stays where it is."""
    status = os.fstat(descriptor)
    if os.path.samestat(status, Path(os.devnull).stat()):
        return b""
    if not stat.S_ISREG(status.st_mode):
        return None
    if status.st_size > most_bytes:
        raise UsageError(
            f"a file on standard input may have {most_bytes >> 20:,} MiB at most under --kernel; "
            "pipe it in"
        )
    return os.pread(descriptor, status.st_size, os.lseek(descriptor, 0, os.SEEK_CUR))
