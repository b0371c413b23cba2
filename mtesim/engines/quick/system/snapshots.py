"""Booting Linux once, and keeping the state from which every run starts."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from mtesim.engines import results
from mtesim.engines.linux import boot as booting
from mtesim.engines.linux import endings, kernel_symbols
from mtesim.engines.linux.boot import Boot
from mtesim.engines.quick import launch
from mtesim.engines.quick.system import emulator
from mtesim.setup import host_tools
from mtesim.spec.runs import Run
from mtesim.util import atomic, digests, locks
from mtesim.util.errors import SimulatorError, say
from mtesim.util.paths import TOOLS

FORMAT = 1
FOLDER = TOOLS / "snapshots"
_STATE, _MANIFEST = "state", "snapshot.json"


@dataclass(frozen=True)
class Snapshot:
    folder: Path
    linux: str
    """The kernel's release."""
    nanoseconds: int

    @property
    def state(self) -> Path:
        return self.folder / _STATE

    @property
    def kernel_elf(self) -> Path:
        return self.folder / kernel_symbols.FILE_NAME

    @property
    def console(self) -> Path:
        return self.folder / endings.CONSOLE_NAME


def ensure(run: Run, boot: Boot, console: Path) -> Snapshot:
    """No machine key but the size of memory affects it. A boot's log goes to `console`."""
    words = [str(FORMAT), host_tools.qemu_version(), *emulator.OPTIONS, *boot.identity]
    folder = FOLDER / digests.of_words(words)[:16]
    if not folder.is_dir():
        with locks.held(FOLDER / "locks" / folder.name):
            if not folder.is_dir():
                cpus = f"{boot.cpus} CPU{'s' * (boot.cpus > 1)}"
                say(f"mtesim: booting Linux on {cpus}, once, for a snapshot in {folder}")
                atomic.discard_drafts(folder)
                with atomic.replacing(folder) as draft:
                    draft.mkdir()
                    _make(run, boot, draft, console)
    manifest = json.loads((folder / _MANIFEST).read_text())
    return Snapshot(folder, manifest["linux"], manifest["nanoseconds"])


def _make(run: Run, boot: Boot, folder: Path, console: Path) -> None:
    options = launch.common_options(run, launch.Streams(), has_markers=False)
    console.write_bytes(b"")
    with emulator.job_for(run, boot, {**options, "boots": "true", "start_ns": 0}) as job:
        initramfs, code = job.folder / "initramfs", folder / "code"
        booting.write_initramfs(initramfs)
        loading = ["-kernel", str(boot.image), "-initrd", str(initramfs), "-append", boot.arguments]
        with emulator.started(
            boot,
            job,
            console,
            [*loading, "-monitor", "stdio"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=folder,
        ) as qemu:
            hang = emulator.wait(qemu, job, job.entries)
            if not (report := dict(job.entries())):
                why = f"hung as it booted: {hang}" if hang else "stopped before it had booted"
                raise endings.failure(console, f"the guest {why}")
            listing = kernel_symbols.Listing((job.folder / "symbols").read_text(errors="replace"))
            if (online := listing.value_of("CPUs")) != str(boot.cpus):
                raise endings.failure(console, f"Linux started {online} of the {boot.cpus} CPUs")
            span = listing.physical
            said, _ = qemu.communicate(
                f'pmemsave {span.start} {len(span)} "{code.name}"\n'
                f"migrate file:{_STATE}\ninfo migrate\nquit\n".encode()
            )
    if b"status: completed" not in said.lower():
        raise SimulatorError(f"QEMU could not write a snapshot in {FOLDER}; is the disk full?")
    kernel_symbols.write_elf(folder / kernel_symbols.FILE_NAME, code, listing)
    code.unlink()
    log = console.read_bytes()
    (folder / endings.CONSOLE_NAME).write_bytes(log)
    manifest = {"linux": listing.value_of("Linux"), "nanoseconds": int(report["nanoseconds"])}
    results.write_json(folder / _MANIFEST, FORMAT, manifest)
