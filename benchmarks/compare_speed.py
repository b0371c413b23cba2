#!/usr/bin/env python3
"""The CPU time and peak memory of validation/compare.py, report included, on generated files."""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from mtesim.util.errors import UsageError, report_errors
from mtesim.util.paths import ROOT

HEADER = "machine,workload,params,mte,metric,ghz,source,value"
MODES = ("off", "sync")


def _repeats(i: int) -> str:
    return f"chip,loop,size={i // 2 % 50 + 1}KiB n=2,{MODES[i % 2]},ns_per_op,2.4,lab"


def _distinct_times(i: int) -> str:
    return f"chip,loop,size={i // 2 + 1}KiB n=2,{MODES[i % 2]},ns_per_op,2.4,lab"


def _distinct_slowdowns(i: int) -> str:
    return f"chip,loop,size={i + 1}KiB n=2,sync,slowdown,2.4,lab"


def _sources(i: int) -> str:
    return f"chip,loop,n=2,{MODES[i % 2]},ns_per_op,{1 + i // 2 / 1e6:.6f},lab-{i // 2}"


SHAPES = {
    "repeats of 100 points": _repeats,
    "distinct times and baselines": _distinct_times,
    "distinct slowdowns": _distinct_slowdowns,
    "one experiment, distinct sources and clocks": _sources,
}


def _write(path: Path, shape: Callable[[int], str], rows: int) -> None:
    values = random.Random(path.name)
    with path.open("w", encoding="utf-8") as file:
        file.write(HEADER + "\n")
        file.writelines(f"{shape(i)},{values.uniform(1, 3):.5f}\n" for i in range(rows))


def _cost(files: list[Path]) -> tuple[float, float]:
    """CPU seconds and peak MiB."""
    command = [sys.executable, str(ROOT / "validation" / "compare.py"), *map(str, files)]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise UsageError(f"this failed: {' '.join(command)}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "rows", type=int, nargs="*", default=[100_000, 1_000_000], help="in each of the two files"
    )
    for rows in parser.parse_args().rows:
        print(f"{rows:,} rows in each file")
        for name, shape in SHAPES.items():
            with tempfile.TemporaryDirectory() as folder:
                files = [Path(folder, "simulated.csv"), Path(folder, "hardware.csv")]
                for file in files:
                    _write(file, shape, rows)
                seconds, mib = _cost(files)
            print(f"  {name:<45}{seconds:6.1f} CPU s {mib:7,.0f} MiB", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(report_errors(main))
