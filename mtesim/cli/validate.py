"""`mtesim validate`"""

from collections.abc import Sequence
from dataclasses import replace

from mtesim.batch import Batch
from mtesim.cli import batches
from mtesim.engines import selection
from mtesim.spec import run_options
from mtesim.util.arguments import Parser, one_of
from mtesim.util.paths import HARDWARE
from mtesim.validation import compare, measurements, provenance, simulate, suites


def main(argv: Sequence[str]) -> int:
    parser = Parser(prog="mtesim validate")
    add = parser.add_argument
    selection.add_option(parser)
    add(
        "--suite",
        default="headline",
        type=one_of("suite", suites.NAMES),
        metavar="|".join(suites.NAMES),
    )
    batches.add_options(
        parser, "only these machines; a file stands in for the machine that it is named after"
    )
    run_options.add_sampling_options(parser)
    add("--max-error", type=compare.percentage, metavar="PERCENT", help="exit 1 past this error")
    args = parser.parse(argv)

    hardware = sorted(HARDWARE.glob("*.csv"))
    plugins = batches.built_plugins(args)
    wanted = simulate.Selection(args.suite, args.machine, args.workload, plugins)
    rows = simulate.rows(measurements.read(hardware), wanted)
    points = simulate.points(rows, wanted)
    sampling = run_options.sampling_of(args)
    runs = {point.name: replace(point.run(), plugins=plugins, **sampling) for point in points}
    engine = selection.ready(args.engine, list(runs.values()))
    batch = Batch(engine, runs, args.out, args.jobs, rerun=args.rerun)
    simulated = args.out / simulate.FILE_NAME
    status = 0
    provenance.forget(simulated)
    if results := simulate.record(batch, points, simulated):
        options = [f"--engine={results[0].engine}", f"--suite={args.suite}"]
        options += [f"--machine={name}" for name in args.machine]
        options += [f"--workload={name}" for name in args.workload]
        options += [f"--plugin={name}" for name in args.plugin]
        options += [o for o in results[0].options if o.startswith("--sample")]
        files = {point.machine_file for point in points}
        provenance.write(simulated, options, files, results[0].versions, plugins)
        rows = rows[rows["machine"].isin({point.machine for point in points})]
        status = compare.compare(simulated, hardware, args.out, args.max_error, only=rows)
    batch.raise_failures()
    return status
