"""The quick engine, as the commands use it."""

import sys
from dataclasses import dataclass
from pathlib import Path

from mtesim import overhead, results, summary
from mtesim.errors import SimulatorError
from mtesim.quick import install, launch, progress
from mtesim.results import Result
from mtesim.runs import Run


@dataclass(frozen=True)
class Quick:
    qemu: Path
    name = launch.ENGINE

    @property
    def parts(self) -> list[Path]:
        return [self.qemu, install.PLUGIN]

    def simulate(self, run: Run, folder: Path, stdin: Path | None = None) -> Result:
        results.prepare(folder)
        log_path = folder / results.LOG_NAME
        with log_path.open("wb") as log, (stdin or Path("/dev/null")).open("rb") as source:
            try:
                result = launch.simulate(self.qemu, run, launch.Streams(source, log))
            except SimulatorError as error:
                raise SimulatorError(f"{error}; see {log_path}") from None
        result.write(folder)
        return result

    def attend(self, run: Run, folder: Path) -> int:
        results.prepare(folder)
        stdin_log = folder.resolve() / "stdin" if run.overhead else None
        if stdin_log:
            stdin_log.write_bytes(b"")
        with progress.attending() as watch:
            result = launch.simulate(self.qemu, run, launch.Streams(stdin_log=stdin_log), watch)
        result.write(folder)
        if run.overhead:
            result = overhead.added(
                run,
                result,
                lambda baseline: self.simulate(baseline, folder / "baseline", stdin_log),
            )
            result.write(folder)
        print(summary.render(result, folder), file=sys.stderr)
        return result.exit
