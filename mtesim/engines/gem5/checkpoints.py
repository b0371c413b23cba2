"""A folder of checkpoints, each of which serves every run that fast-forwards in the same way."""

import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from mtesim.engines.gem5 import launch
from mtesim.spec.machine_keys import REFINEMENTS
from mtesim.spec.runs import Run
from mtesim.util import atomic, digests, locks
from mtesim.util.errors import UsageError, say

FORMAT = 1
MANIFEST = "checkpoint.json"

_VISIBLE_KEYS = (
    "mte.preferred_mode",
    "dram.size_mib",
    "dram.scatter_pages",
    "dram.scatter_seed",
    *REFINEMENTS,
)


@dataclass(frozen=True)
class Outcome:
    """The outcome of a fast-forward. A refusal is stored too, so that no run tries again."""

    refusal: str = ""
    """Why there is no checkpoint."""
    has_markers: bool = False


def name_of(run: Run) -> str:
    """A checkpoint's name: a digest of all that the guest is given and can observe."""
    machine, command = run.machine(), run.command(launch.ENGINE)
    program = run.executable().resolve()
    visible = ["asymm" in machine.modes, *(machine[key] for key in _VISIBLE_KEYS)]
    given = [str(program), command, run.environment(), run.seed, run.cpus, run.skip_insts]
    return digests.of_words([json.dumps([given, visible])])[:32]


@contextmanager
def entry(store: Path, run: Run, make: Callable[[Path], None]) -> Iterator[tuple[Path, Outcome]]:
    """Lock the run's checkpoint. If it is absent or stale, `make` fills and `seal`s a folder."""
    folder = store / name_of(run)
    with locks.held(folder.with_suffix(".lock")):
        outcome = _read(folder, run)
        if not outcome:
            try:
                atomic.discard_drafts(folder)
                if folder.exists():
                    shutil.rmtree(folder)
                with atomic.replacing(folder) as draft:
                    draft.mkdir()
                    make(draft)
                    outcome = Outcome(**json.loads((draft / MANIFEST).read_text())["outcome"])
            except OSError as error:
                raise UsageError(f"cannot write a checkpoint in {store}: {error}") from None
        yield folder, outcome


def seal(folder: Path, sources: str, run: Run, outcome: Outcome) -> None:
    """Write the manifest, which has digests of the folder's contents and of their sources."""
    manifest = {
        "format": FORMAT,
        "command": run.command(launch.ENGINE),
        "sources": sources,
        "outcome": asdict(outcome),
        "contents": _contents(folder, outcome),
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")


def sources_of(run: Run) -> str:
    """A digest of the program and the simulator. A change to either makes a checkpoint stale."""
    return digests.of_words(map(digests.of_file, [run.executable(), *launch.parts()]))


def _contents(folder: Path, outcome: Outcome) -> str:
    files = sorted(path for path in folder.iterdir() if path.is_file() and path.name != MANIFEST)
    return digests.of_words([repr(outcome), *(f"{f.name} {digests.of_file(f)}" for f in files)])


def _read(folder: Path, run: Run) -> Outcome | None:
    if not folder.exists():
        return None
    problem = "it is damaged"
    try:
        manifest = json.loads((folder / MANIFEST).read_text())
        if manifest["format"] != FORMAT:
            problem = f"it has format {manifest['format']}, not {FORMAT}"
        elif manifest["sources"] != sources_of(run):
            problem = "the program or the simulator has changed"
        elif manifest["contents"] == _contents(folder, outcome := Outcome(**manifest["outcome"])):
            return outcome
    except (OSError, ValueError, KeyError, TypeError):
        pass
    say(f"mtesim: making the checkpoint {folder} again: {problem}")
    return None
