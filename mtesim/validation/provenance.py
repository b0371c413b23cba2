"""provenance.json: what made a simulated CSV."""

import json
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from mtesim.setup import toolchain
from mtesim.spec import machines
from mtesim.util import atomic, digests
from mtesim.util.errors import UsageError
from mtesim.util.paths import ROOT

FORMAT = 1
FILE_NAME = "provenance.json"
# All that decides a simulated figure.
_SOURCES = ("configs", "gem5-ext", "model", "quicksim", "workloads")


def write(
    simulated: Path,
    options: Sequence[str],
    machine_files: set[str],
    versions: Mapping[str, str],
    plugins: Sequence[str] = (),
) -> None:
    """Write provenance.json beside the CSV. `validate` with `options` would remake the CSV."""
    document = {
        "format": FORMAT,
        "options": options,
        "csv_sha256": digests.of_file(simulated),
        "commit": _git("rev-parse", "HEAD"),
        "uncommitted_changes": bool(_git("status", "--porcelain", "--", *_SOURCES)),
        "versions": {
            **versions,
            "gcc": toolchain.gcc_version(),
            "clang": toolchain.clang_version(),
        },
        "machines": {
            machine.name: machine.assignments()
            for machine in (machines.load(file, plugins) for file in sorted(machine_files))
        },
    }
    path = simulated.with_name(FILE_NAME)
    lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in document.items())
    try:
        atomic.write_text(path, "{\n" + ",\n".join(lines) + "\n}\n")
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


def forget(simulated: Path) -> None:
    """Delete provenance.json, so that an interrupted run does not leave an earlier run's."""
    with suppress(OSError):  # The batch says why a folder cannot be written.
        simulated.with_name(FILE_NAME).unlink()


def _git(*arguments: str) -> str | None:
    """The output of a git command, or None outside a checkout."""
    if not (ROOT / ".git").exists():
        return None
    try:
        done = subprocess.run(["git", "-C", ROOT, *arguments], capture_output=True, text=True)
    except OSError:
        return None
    return done.stdout.strip() if done.returncode == 0 else None
