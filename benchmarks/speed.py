#!/usr/bin/env python3
"""The speed of both engines, and what sampling costs in accuracy.

Run `scripts/mtesim build tests` first, and leave the machine idle. Without gem5, this gives the
quick engine's figures alone.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from speed_parts import accuracy, detailed, gem5_windows, memory, rate, sampled, sweep
from speed_parts.bench import Bench

from mtesim.engines import selection
from mtesim.util.arguments import Parser, one_of
from mtesim.util.errors import UsageError, report_errors

PARTS = {
    "detailed": detailed.report,
    "sampled": sampled.report,
    "sweep": sweep.report,
    "memory": memory.report,
    "rate": rate.report,
    "accuracy": accuracy.report,
    "gem5-windows": gem5_windows.report,
}


def main() -> int:
    parser = Parser(description=__doc__)
    add = parser.add_argument
    add(
        "parts",
        nargs="*",
        type=one_of("part", list(PARTS)),
        help=f"of {', '.join(PARTS)} (default: all)",
    )
    add("--out", type=Path, default=Path("out/speed"), help="keeps the runs of `accuracy`")
    args = parser.parse(sys.argv[1:])
    quick = selection.ready("quick")
    try:
        gem5 = selection.ready("gem5")
    except UsageError as error:
        print(f"Leaving out gem5: {error}")
        gem5 = None
    for part in args.parts or PARTS:
        PARTS[part](Bench(quick, gem5, args.out))
    return 0


if __name__ == "__main__":
    sys.exit(report_errors(main))
