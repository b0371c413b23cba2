"""`mtesim crosscheck`"""

from collections.abc import Sequence
from dataclasses import replace

from mtesim.batch import Batch
from mtesim.cli import batches
from mtesim.engines import selection
from mtesim.engines.results import Result
from mtesim.setup import toolchain
from mtesim.util.arguments import Parser, one_of
from mtesim.util.errors import UsageError
from mtesim.validation import agreement, report

DISAGREE_STATUS = 1
_SUITES = {
    "mechanisms": (agreement.cases, agreement.Tolerances()),
    "workloads": (agreement.every_workload, agreement.FOR_EVERY_WORKLOAD),
}


def main(argv: Sequence[str]) -> int:
    parser = Parser(prog="mtesim crosscheck")
    batches.add_options(parser)
    parser.add_argument(
        "--suite",
        type=one_of("suite", tuple(_SUITES)),
        default="mechanisms",
        metavar="|".join(_SUITES),
        help="a few workloads in depth (the default), or every workload and defence",
    )
    args = parser.parse(argv)

    plugins = batches.built_plugins(args)
    suite, tolerances = _SUITES[args.suite]
    cases = sorted(set(suite(args.machine, args.workload, plugins)))
    if not cases:
        raise UsageError("none of those workloads has a baseline, and so a slowdown")
    runs = {case.name: replace(case.run(), plugins=plugins) for case in cases}
    made: list[dict[str, Result]] = []
    for engine in [selection.ready(name, list(runs.values())) for name in selection.NAMES]:
        batch = Batch(engine, runs, args.out, args.jobs, rerun=args.rerun)
        made.append(dict(batch))
        batch.raise_failures()

    gem5, quick = made
    rows = [
        agreement.Row(
            case,
            int(runs[case.name].parameters()["ops"]),
            agreement.reading(case, gem5),
            agreement.reading(case, quick),
        )
        for case in cases
    ]
    versions = gem5[cases[0].name].versions | quick[cases[0].name].versions
    found = agreement.Agreement(rows, versions | {"gcc": toolchain.gcc_version()}, tolerances)
    page = args.out / "engines.html"
    try:
        found.write(args.out / agreement.FILE_NAME)
        report.write_engines_html(page, found)
    except OSError as error:
        raise UsageError(f"cannot write the report in {args.out}: {error.strerror}") from None

    for row in found.apart():
        print(
            f"{row.case.name}: {row.gem5.slowdown:.2f}x and {row.gem5.transactions} in gem5, "
            f"{row.quick.slowdown:.2f}x and {row.quick.transactions} in the quick engine"
        )
    print(*found.verdict(), f"Report: {page}", sep="\n")
    return DISAGREE_STATUS if found.apart() else 0
