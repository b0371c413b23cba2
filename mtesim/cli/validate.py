"""`mtesim validate`"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mtesim.batch import Batch
from mtesim.cli import batches
from mtesim.engines import selection
from mtesim.spec import run_options
from mtesim.util.arguments import Parser, one_of
from mtesim.util.errors import UsageError
from mtesim.util.paths import HARDWARE
from mtesim.validation import compare, inputs, provenance, simulate, suites


def main(argv: Sequence[str]) -> int:
    parser = Parser(prog="mtesim validate")
    add = parser.add_argument
    selection.add_option(parser)
    add(
        "--suite",
        type=one_of("suite", suites.NAMES),
        metavar="|".join(suites.NAMES),
        help="default: headline, or full with --hardware",
    )
    add(
        "--hardware",
        action="append",
        default=[],
        type=Path,
        metavar="FILE.csv",
        help="your own measurements, in place of the bundled ones",
    )
    batches.add_options(
        parser, "only these machines; a file stands in for the machine that it is named after"
    )
    run_options.add_sampling_options(parser)
    add("--max-error", type=compare.percentage, metavar="PERCENT", help="exit 1 past this error")
    args = parser.parse(argv)

    hardware = args.hardware or sorted(HARDWARE.glob("*.csv"))
    suite = args.suite or ("full" if args.hardware else "headline")
    simulated = args.out / simulate.FILE_NAME
    if simulated.resolve() in (path.resolve() for path in hardware):
        raise UsageError(f"{simulated} would be overwritten; give --out another folder")
    table = inputs.read(hardware, simulated)
    plugins = batches.built_plugins(args)
    chips = table["machine"].unique()
    chip = chips[0] if len(chips) == len(args.machine) == 1 else ""
    wanted = simulate.Selection(suite, args.machine, args.workload, plugins, chip)
    rows = simulate.rows(table, wanted)
    if args.hardware:
        rows = simulate.runnable(rows, wanted)
    points = simulate.points(rows, wanted)
    sampling = run_options.sampling_of(args)
    runs = {point.name: replace(point.run(), plugins=plugins, **sampling) for point in points}
    engine = selection.ready(args.engine, list(runs.values()))
    stdin = simulate.inputs_of({point.name: point for point in points})
    batch = Batch(engine, runs, args.out, args.jobs, stdin=stdin, rerun=args.rerun)
    status = 0
    provenance.forget(simulated)
    if results := simulate.record(batch, points, simulated):
        options = [f"--engine={results[0].engine}", f"--suite={suite}"]
        options += [f"--hardware={path}" for path in args.hardware]
        options += [f"--machine={name}" for name in args.machine]
        options += [f"--workload={name}" for name in args.workload]
        options += [f"--plugin={name}" for name in args.plugin]
        options += [o for o in results[0].options if o.startswith("--sample")]
        files = {point.machine_file for point in points}
        provenance.write(simulated, options, files, results[0].versions, plugins)
        status = compare.compare(simulated, hardware, args.out, args.max_error, only=rows)
    batch.raise_failures()
    return status
