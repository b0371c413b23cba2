#!/usr/bin/env python3
"""Validate both engines, and refresh validation/simulated and the manual's results."""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

from mtesim.cli import validate
from mtesim.engines import selection
from mtesim.util.errors import report_errors
from mtesim.util.paths import ROOT, SIMULATED
from mtesim.validation import provenance, simulate

SUITES = {"quick": "full", "gem5": "headline"}


def record(engine: str, out: Path) -> int:
    folder = out / engine
    status = validate.main([f"--engine={engine}", f"--suite={SUITES[engine]}", f"--out={folder}"])
    shutil.copyfile(folder / simulate.FILE_NAME, SIMULATED / f"{engine}.csv")
    shutil.copyfile(folder / provenance.FILE_NAME, SIMULATED / f"{engine}.json")
    return status


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", choices=selection.NAMES, help="only this one")
    parser.add_argument("--out", type=Path, default=Path("out/record"), help="for runs and reports")
    args = parser.parse_args()
    chosen = [args.engine] if args.engine else list(SUITES)
    status = report_errors(lambda: max(record(engine, args.out) for engine in chosen))
    tables = subprocess.run([sys.executable, ROOT / "scripts/refresh_tables.py"])
    return status or tables.returncode


if __name__ == "__main__":
    sys.exit(main())
