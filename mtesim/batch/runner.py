"""Many runs at once, each in its own folder. A finished run's result is reused."""

import functools
import re
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from mtesim.batch.jobs import KEY_NAME, Job, LocalWorkers, Workers
from mtesim.batch.sharing import Sharing
from mtesim.engines import guest_record, results
from mtesim.engines.interface import Engine
from mtesim.engines.linux import boot
from mtesim.engines.results import Result
from mtesim.setup import debian
from mtesim.spec import programs
from mtesim.spec.machines import Machine
from mtesim.spec.runs import Run
from mtesim.util import digests, locks, processes
from mtesim.util.errors import SimulatorError, UsageError, say
from mtesim.util.progress import JobCounter


class Batch:
    """A set of named runs. After iterating, `failures` has the reason for each failed run."""

    def __init__(
        self,
        engine: Engine,
        runs: Mapping[str, Run],
        out: Path,
        jobs: int | Workers,
        *,
        terse: bool = False,
        time_limit: float | None = None,
        stdin: Mapping[str, Path] | None = None,
        rerun: bool = False,
        keeps_recordings: bool = False,
    ) -> None:
        """A terse batch prints the number of runs, but no line for each run.

        With `rerun`, runs that were finished before are made again. A sampled run's recording is
        deleted after its last use, unless the batch `keeps_recordings` for later batches.
        """
        self.failures: dict[str, str] = {}
        self._engine, self._terse, self._time_limit = engine, terse, time_limit
        self._workers = LocalWorkers(jobs) if isinstance(jobs, int) else jobs
        for run in runs.values():
            debian.fetch_for(run)
        self._sharing = Sharing(engine, runs, out / "checkpoints")
        self._runs, self._keeps_recordings = self._sharing.runs, keeps_recordings
        self._stdin, self._rerun = stdin or {}, rerun
        self._folder = out / "runs" / engine.name
        self._digest = functools.cache(digests.of_file)
        self._still_holds = functools.cache(guest_record.still_holds)

    def __iter__(self) -> Iterator[tuple[str, Result]]:
        """Give results as they come, and show progress on standard error."""
        results.prepare(self._folder)
        with locks.held(self._folder.parent / "lock"):
            todo = {}
            machines: dict[str, Machine] = {}  # Parsing machine files for each run is slow.
            for name, run in self._runs.items():
                which = repr((run.machine_file, run.overrides, run.mte, run.layout, run.plugins))
                if which not in machines:
                    machines[which] = run.machine()
                job = self._job(name, machines[which])
                if earlier := self._earlier(job):
                    yield name, earlier
                else:
                    todo[name] = job
            kept = len(self._runs) - len(todo)
            if todo or not self._terse:
                say(
                    f"mtesim: simulating {len(todo)} points "
                    f"({self._engine.name}, {self._workers.count} at a time)"
                    + (f"; {kept} more are done already" if kept else "")
                )
            order = self._sharing.plan(todo, self._workers.count)
            yield from self._simulate({name: todo[name] for name in order})

    def raise_failures(self) -> None:
        if self.failures:
            heading = f"{len(self.failures)} of {len(self._runs)} points failed:"
            lines = (f"{name}: {why}" for name, why in sorted(self.failures.items()))
            raise SimulatorError("\n  ".join([heading, *lines]))

    def folder_of(self, name: str) -> Path:
        """Restoring a checkpoint changes a run's figures a little, so it changes the folder."""
        unique = digests.of_words([name, "restored" if self._runs[name].checkpoints else ""])
        readable = re.sub(r"[^\w.=-]+", "_", name, flags=re.ASCII)
        return self._folder / f"{readable[:160]}-{unique[:12]}"

    def _simulate(self, jobs: Mapping[str, Job]) -> Iterator[tuple[str, Result]]:
        counter = JobCounter(len(jobs), self._workers.count)
        with closing(self._workers.finish(jobs)) as outcomes:
            for name, outcome in outcomes:
                if not self._keeps_recordings:
                    self._sharing.release(name)
                if isinstance(outcome, str):
                    self.failures[name] = outcome
                    text = "failed"
                else:
                    yield name, outcome
                    text = f"{outcome.cycles:,} cycles"
                    if outcome.cycles_per_op:
                        text = f"{outcome.cycles_per_op:.2f} cycles an operation"
                if not self._terse:
                    say(f"{counter.finish_one()} {name}: {text}")

    def _job(self, name: str, machine: Machine) -> Job:
        run, stdin = self._runs[name], self._stdin.get(name)
        command = run.command(self._engine.name)
        loaded = [file for each, _ in run.programs() for file in _loaded_files(each)]
        files = [*self._parts, *loaded, *filter(None, [stdin])]
        # Relative paths depend on the folder, and an address limit moves the guest's memory.
        is_bundled = all(each.workload for each in (run, *run.mix))
        setting = ["" if is_bundled else str(Path.cwd()), str(processes.address_space_limit())]
        # Where the checkpoints are kept changes nothing.
        options = replace(run, checkpoints=None).arguments() if run.checkpoints else run.arguments()
        try:
            words = [*map(self._digest, files), *command, *options, *machine.assignments()]
        except OSError as error:
            raise UsageError(f"cannot read {error.filename}: {error.strerror}") from None
        key = digests.of_words([*words, *setting])
        return Job(self._engine, run, self.folder_of(name), key, stdin, self._time_limit)

    @functools.cached_property
    def _parts(self) -> list[Path]:
        return self._engine.parts

    def _earlier(self, job: Job) -> Result | None:
        """The job's cached result, unless a file that the guest used has changed since."""
        with suppress(OSError, UsageError, ValueError):
            if not self._rerun and (job.folder / KEY_NAME).read_text() == job.key:
                result = results.read(job.folder)
                if all(self._still_holds(*state) for state in result.inputs.items()):
                    return result
        return None


def _loaded_files(run: Run) -> list[Path]:
    """The executable and its dynamic linker. The result lists the files that a guest opens."""
    if run.kernel:
        return [*boot.files_of(run), *([run.executable()] if run.workload else [])]
    if run.workload:
        return [run.executable()]
    program = programs.inspect(run.executable(), allow_dynamic=True)
    linker = program.linker_in(program.find_sysroot(run.root()))
    return [program.path, linker] if linker else [program.path]
