"""Booting Linux once, and keeping the state from which every run starts."""

import json
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from mtesim.engines import reports, results
from mtesim.engines.linux import boot as booting
from mtesim.engines.linux import endings, kernel_symbols
from mtesim.engines.linux.boot import Boot
from mtesim.engines.linux.simulator import CODE_NAME, SYMBOLS_NAME, Simulator, Task
from mtesim.spec.runs import Run
from mtesim.util import atomic, digests, locks
from mtesim.util.errors import SimulatorError, say
from mtesim.util.paths import TOOLS

FORMAT = 2
FOLDER = TOOLS / "snapshots"
_MANIFEST = "snapshot.json"


@dataclass(frozen=True)
class Snapshot:
    folder: Path
    linux: str
    """The kernel's release."""

    @property
    def kernel_elf(self) -> Path:
        return self.folder / kernel_symbols.FILE_NAME

    @property
    def console(self) -> Path:
        return self.folder / endings.CONSOLE_NAME


def ensure(simulator: Simulator, run: Run, boot: Boot, console: Path) -> Snapshot:
    """No machine key but the size of memory affects it. A boot's log goes to `console`."""
    words = [str(FORMAT), *simulator.identity, *boot.identity]
    folder = FOLDER / digests.of_words(words)[:16]
    if not folder.is_dir():
        with locks.held(FOLDER / "locks" / folder.name):
            if not folder.is_dir():
                cpus = f"{boot.cpus} CPU{'s' * (boot.cpus > 1)}"
                say(f"mtesim: booting Linux on {cpus}, once, for a snapshot in {folder}")
                atomic.discard_drafts(folder)
                with (
                    atomic.replacing(folder) as draft,
                    TemporaryDirectory(prefix="mtesim-") as name,
                ):
                    draft.mkdir()
                    _make(simulator, Task(run, boot, draft, Path(name).resolve(), console))
    return Snapshot(folder, json.loads((folder / _MANIFEST).read_text())["linux"])


def _make(simulator: Simulator, task: Task) -> None:
    task.console.write_bytes(b"")
    initramfs = task.exchange / "initramfs"
    booting.write_initramfs(task.boot, initramfs)
    stopped = simulator.boot(task, initramfs)
    if not reports.entries_in(task.exchange):
        if stopped.hang:
            raise endings.failure(task.console, f"the guest hung as it booted: {stopped.hang}")
        if stopped.status < 0:
            raise SimulatorError(f"the simulator stopped with status {stopped.status} in the boot")
        raise endings.failure(task.console, "the guest stopped before it had booted")
    listing = kernel_symbols.read(task.exchange / SYMBOLS_NAME)
    if (online := listing.value_of("CPUs")) != str(task.boot.cpus):
        raise endings.failure(task.console, f"Linux started {online} of the {task.boot.cpus} CPUs")
    elf = task.snapshot / kernel_symbols.FILE_NAME
    kernel_symbols.write_elf(elf, task.snapshot / CODE_NAME, listing)
    (task.snapshot / CODE_NAME).unlink()
    (task.snapshot / endings.CONSOLE_NAME).write_bytes(task.console.read_bytes())
    results.write_json(task.snapshot / _MANIFEST, FORMAT, {"linux": listing.value_of("Linux")})
