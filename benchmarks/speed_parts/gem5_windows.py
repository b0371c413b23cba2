"""A long program's slowdown in gem5, which times only windows, beside the quick engine's."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from mtesim.batch import jobs
from mtesim.engines import results
from mtesim.util.paths import ROOT
from speed_parts.bench import Bench, real_programs

PROGRAM = "sqlite3"


def report(bench: Bench) -> None:
    task = real_programs()[PROGRAM]
    run = replace(task.run, overhead=True)
    print(f"The slowdown of {PROGRAM}, on {jobs.cores()} cores")
    for engine in filter(None, (bench.quick, bench.gem5)):
        with (
            tempfile.TemporaryDirectory() as out,
            (task.stdin or Path(os.devnull)).open("rb") as stdin,
        ):
            command = [
                sys.executable,
                "-m",
                "mtesim",
                "run",
                f"--engine={engine.name}",
                f"--out={out}",
            ]
            began = time.monotonic()
            subprocess.run(
                [*command, *run.arguments()],
                cwd=ROOT,
                stdin=stdin,
                capture_output=True,
                check=True,
            )
            minutes, result = (time.monotonic() - began) / 60, results.read(Path(out))
        assert result.overhead and result.overhead.interval
        low, high = result.overhead.interval
        print(
            f"  {engine.name:<6}{result.overhead.slowdown:.3f}x ({low:.3f}x to {high:.3f}x), "
            f"{result.instructions / 1e6:,.0f} million instructions, in {minutes:.1f} minutes",
            flush=True,
        )
