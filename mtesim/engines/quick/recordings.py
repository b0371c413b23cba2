"""One execution of a sampled run, kept so that many machines can time its windows."""

import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from mtesim.engines import estimates, guest_record, results
from mtesim.engines.quick import launch
from mtesim.engines.quick.job import Report
from mtesim.engines.results import Result
from mtesim.setup import quick_install
from mtesim.spec.machine_keys import GUEST_VISIBLE
from mtesim.spec.programs import Program
from mtesim.spec.run_options import DEFAULT_SAMPLE_ERROR
from mtesim.spec.runs import UNTIMED, Run
from mtesim.util import digests, locks
from mtesim.util.errors import UsageError

FORMAT = 1
MANIFEST = "recording.json"

WINDOW_INSTRUCTIONS = 16_000
WARM_UP_INSTRUCTIONS = 4_000
"""The first part of a window, which fills the pipeline and trains the prefetchers."""
LEAD_IN_INSTRUCTIONS = 50_000
"""Before a window, to train the prefetchers and to put the L1 in order."""

_DEFAULT_DENSITY, _LEAST_DENSITY, _GREATEST_DENSITY = 800, 50, 12800
"""A long run keeps about twice this many windows."""
_GAPLESS_DENSITY = 1 << 30
"""For a rate run that is not sampled, whose windows hold every instruction."""
_FEWEST_HISTORY_LINES = 1 << 19
_NOMINAL_GHZ = "3"


@dataclass(frozen=True)
class Recording:
    folder: Path
    result: Result
    """Its cycles mean nothing, and only some of its counters are complete."""
    mappings: list[tuple[int, int, int, str]]
    checks_skipped: bool


def can_be_shared(run: Run) -> bool:
    """Threads interleave as each machine has them, so their recording serves no other."""
    return bool(run.sample_error) and run.cpus == 1


def name_of(run: Run) -> str | None:
    """Equal for runs that execute in the same way."""
    if not can_be_shared(run):
        return None
    machine = run.machine()
    visible = ["asymm" in machine.modes, *(machine[key] for key in GUEST_VISIBLE)]
    guest = [str(run.executable().resolve()), run.command(launch.ENGINE), run.environment()]
    setting = [run.root(), str(Path.cwd()), launch.guest_bytes(), run.seed, run.stack_mode]
    extent = [run.skip_insts, run.max_insts, _plan_of(run)]
    return digests.of_words([json.dumps([visible, guest, setting, extent])])[:32]


def make(
    folder: Path,
    qemu: Path,
    run: Run,
    program: Program,
    streams: launch.Streams,
    watch: launch.Watch | None,
) -> Recording:
    """Execute the run, and leave its windows in a folder that exists."""
    settings = [f"run.{key}={value}" for key, value in _plan_of(run).items()]
    settings.append(f"run.recording={folder.resolve()}")
    if run.cpus == 1:  # The guest's clock must not depend on the machine either.
        settings.append(f"core.ghz={_NOMINAL_GHZ}")
    # A recording's clock is not the timing model's.
    result, report = launch.execute(qemu, run, program, streams, watch, settings, UNTIMED)
    skipped = "checks_skipped" in report.fields
    return Recording(folder, _with_doubts(result, report), report.mappings, skipped)


@contextmanager
def stored(
    folder: Path, run: Run, program: Program, record: Callable[[Path], Recording]
) -> Iterator[Recording]:
    """The recording in `folder`. If it is absent or stale, `record` fills the folder first.

    No other run replaces the recording until the block ends. If the program changes a file that it
    reads, its recording is stale at once, and each run makes its own.
    """
    files = [*program.files_in(run.root()), quick_install.PLUGIN, quick_install.REPLAY]
    sources = digests.of_words(map(digests.of_file, files))
    with locks.shared(folder.with_suffix(".lock")) as exclude_others:
        if not (found := _read(folder, sources)):
            exclude_others()
            found = _read(folder, sources)
        if found:
            yield found
            return
        try:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            made = record(folder)
            made.result.write(folder)
            manifest = {"mappings": made.mappings, "checks_skipped": made.checks_skipped}
            if made.result.ending.cause != "interrupted":
                results.write_json(folder / MANIFEST, FORMAT, {"sources": sources, **manifest})
        except OSError as error:
            raise UsageError(f"cannot write a recording in {folder}: {error}") from None
        yield made


def _read(folder: Path, sources: str) -> Recording | None:
    with suppress(OSError, ValueError, KeyError, TypeError, UsageError):
        manifest = json.loads((folder / MANIFEST).read_text())
        result = results.read(folder)
        current = (manifest["format"], manifest["sources"]) == (FORMAT, sources)
        if current and all(guest_record.still_holds(*state) for state in result.inputs.items()):
            mappings = [tuple(mapping) for mapping in manifest["mappings"]]
            paid_for = replace(result, host_seconds=0.0)
            return Recording(folder, paid_for, mappings, manifest["checks_skipped"])
    return None


def _plan_of(run: Run) -> dict[str, object]:
    """The settings of quicksim/sampling/recorder.hh."""
    # A mismatch that went unchecked would be missing from the program's log.
    checks_all = run.sample_checks or not run.sample_error or run.machine()["proposal.mismatch_log"]
    return {
        "density": _density_for(run.sample_error) if run.sample_error else _GAPLESS_DENSITY,
        "window_instructions": WINDOW_INSTRUCTIONS,
        "warm_up_instructions": WARM_UP_INSTRUCTIONS,
        "lead_in_instructions": LEAD_IN_INSTRUCTIONS,
        "history_lines": _history_lines(run),
        "sample_checks": str(checks_all).lower(),
    }


def _density_for(error_percent: float) -> int:
    """An interval shrinks as the square root of the windows, down to the allowance for warming."""
    allowance = 100 * estimates.WARMING_ALLOWANCE
    closer = (DEFAULT_SAMPLE_ERROR - allowance) / max(error_percent - allowance, 0.01)
    return min(max(round(_DEFAULT_DENSITY * closer**2), _LEAST_DENSITY), _GREATEST_DENSITY)


def _history_lines(run: Run) -> int:
    """Enough to fill the caches. The steps are coarse, so that most machines agree."""
    machine = run.machine()
    cached = (machine.count("l3.kib") + run.cpus * machine.count("l2.kib")) * 1024 // 64
    lines = _FEWEST_HISTORY_LINES
    while lines < 1.5 * cached:
        lines *= 4
    return lines


def _with_doubts(result: Result, report: Report) -> Result:
    if "died_unfollowed" not in report.fields:
        return result
    doubt = (
        "the program died between windows, so the pc is only that of the start of its basic "
        "block; --sample-checks gives the instruction and the address"
    )
    return replace(result, warnings=[*result.warnings, doubt])
