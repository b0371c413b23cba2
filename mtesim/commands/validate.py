"""`mtesim validate`"""

import sys
from collections.abc import Sequence

from mtesim import engines, machines
from mtesim.arguments import Parser, one_of
from mtesim.batch import Batch
from mtesim.commands import batches
from mtesim.gem5 import launch as gem5_launch
from mtesim.paths import HARDWARE
from mtesim.validation import compare, measurements, simulate


def _for_gem5(points: list[simulate.Point]) -> list[simulate.Point]:
    """Leave out the in-order cores, unless they are all that was asked for."""
    lacking = {p.machine for p in points if machines.load(p.machine_file)["core.in_order"]}
    rest = [point for point in points if point.machine not in lacking]
    if lacking and rest:
        names = " and ".join(sorted(lacking))
        print(f"mtesim: leaving out {names}: gem5 has no in-order core with MTE", file=sys.stderr)
    return rest or points


def main(argv: Sequence[str]) -> int:
    parser = Parser(prog="mtesim validate")
    add = parser.add_argument
    engines.add_option(parser)
    suites = ("headline", "full")
    add("--suite", default="headline", type=one_of("suite", suites), metavar="|".join(suites))
    batches.add_options(
        parser, "only these machines; a file stands in for the machine that it is named after"
    )
    add("--max-error", type=compare.percentage, metavar="PERCENT", help="exit 1 past this error")
    args = parser.parse(argv)

    hardware = sorted(HARDWARE.glob("*.csv"))
    selection = simulate.Selection(args.suite, args.machine, args.workload)
    rows = simulate.rows(measurements.read(hardware), selection)
    points = simulate.points(rows, selection)
    if args.engine == gem5_launch.ENGINE:
        points = _for_gem5(points)
    runs = {point.name: point.run() for point in points}
    batch = Batch(engines.ready(args.engine, list(runs.values())), runs, args.out, args.jobs)
    simulated = args.out / simulate.FILE_NAME
    status = 0
    if simulate.record(batch, points, simulated):
        rows = rows[rows["machine"].isin({point.machine for point in points})]
        status = compare.compare(simulated, hardware, args.out, args.max_error, only=rows)
    batch.raise_failures()
    return status
