#!/usr/bin/env python3
"""What the extension costs the host: time against stock gem5, and memory for tags.

Run `scons . tests` first.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from mtesim.engines import results
from mtesim.engines.gem5 import launch
from mtesim.setup import gem5_install
from mtesim.spec.runs import Run
from mtesim.util.errors import SimulatorError, report_errors
from mtesim.util.paths import BUILD, ROOT

GUESTS = BUILD / "tests" / "guests"
REPEATS = 5


def _peak_kib(command: list[str]) -> int:
    """Run a command, and return its peak resident memory."""
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if os.WIFSIGNALED(status):
        raise SimulatorError(f"this crashed: {' '.join(command)}")
    return usage.ru_maxrss


def host_time(gem5: Path, folder: Path) -> None:
    """The same untagged program on both, alternately, so that drift falls on each alike."""
    words = (str(GUESTS / "bare_mix"), *["x"] * 9)
    run = Run(None, words, mte="off", overrides={"core.refinements": "false"})
    stock = [str(gem5), f"--outdir={folder}", str(ROOT / "benchmarks/stock_system.py")]
    theirs, ours = [], []
    for _ in range(REPEATS):
        _peak_kib([*stock, *run.arguments()])
        theirs.append(json.loads((folder / "stock.json").read_text())["host_seconds"])
        result = launch.simulate(gem5, run, folder)
        ours.append(result.host_seconds)
    print(f"Host CPU seconds for {result.instructions:,} instructions on O3, {REPEATS} runs each")
    for name, times in (("stock gem5", theirs), ("mtesim", ours)):
        spread = f"{min(times):.2f} to {max(times):.2f}"
        print(f"  {name:<12}median {statistics.median(times):.2f} ({spread})")
    print(f"  {'ratio':<12}{statistics.median(ours) / statistics.median(theirs):.3f}")


def tag_memory(gem5: Path, folder: Path) -> None:
    """Touch the same memory each time, and tag more and more of it."""
    print("Peak host memory, with 512 MiB touched and 64 GiB more reserved with PROT_MTE")
    untagged = 0
    for mib in (0, 128, 256, 512):
        run = Run(None, (str(GUESTS / "tag_pages"), "512", str(mib)), mte="off", skip_insts=10**12)
        peak = _peak_kib(launch.command(gem5, run, folder))
        untagged = untagged or peak
        pages = results.read(folder).pages_tagged
        each = f", {(peak - untagged) * 1024 / pages:.0f} bytes for each" if pages else ""
        print(f"  {pages:>7,} pages tagged: {peak / 1024:.1f} MiB{each}")


def main() -> int:
    gem5 = gem5_install.find().binary
    with tempfile.TemporaryDirectory() as folder:
        host_time(gem5, Path(folder))
        tag_memory(gem5, Path(folder))
    return 0


if __name__ == "__main__":
    sys.exit(report_errors(main))
