"""`mtesim validate`"""

import os
from collections.abc import Sequence
from pathlib import Path

from mtesim.arguments import Parser, one_of, whole_number
from mtesim.commands import engines
from mtesim.errors import SimulatorError
from mtesim.paths import HARDWARE
from mtesim.validation import compare, measurements, simulate


def main(argv: Sequence[str]) -> int:
    parser = Parser(prog="mtesim validate")
    add = parser.add_argument
    engines.add_option(parser)
    suites = ("headline", "full")
    add("--suite", default="headline", type=one_of("suite", suites), metavar="|".join(suites))
    add(
        "--machine",
        action="append",
        default=[],
        metavar="NAME|FILE.toml",
        help="only these machines; a file stands in for the machine that it is named after",
    )
    add("--workload", action="append", default=[], metavar="NAME", help="only these workloads")
    add("--out", type=Path, default=Path("out"), metavar="DIR", help="default: %(default)s")
    cores = len(os.sched_getaffinity(0))
    add("--jobs", type=whole_number(1), default=cores, metavar="N", help="simulations at once")
    add("--max-error", type=compare.percentage, metavar="PERCENT", help="exit 1 past this error")
    args = parser.parse(argv)

    hardware = sorted(HARDWARE.glob("*.csv"))
    selection = simulate.Selection(args.suite, args.machine, args.workload)
    points = simulate.points(measurements.read(hardware), selection)
    gem5 = engines.ready(args.engine)
    failures = simulate.simulate_all(gem5.binary, points, args.out, args.jobs)
    status = 0
    if len(failures) < len(points):
        status = compare.compare(args.out / simulate.FILE_NAME, hardware, args.out, args.max_error)
    if failures:
        raise SimulatorError(
            "\n  ".join([f"{len(failures)} of {len(points)} points failed:", *failures])
        )
    return status
