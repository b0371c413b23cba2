"""Compare simulated results with measurements of silicon, and write a report."""

import argparse
import gc
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from mtesim.util.errors import UsageError, report_errors

if TYPE_CHECKING:
    import pandas as pd

TOO_FAR_STATUS = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "simulated",
        type=Path,
        metavar="SIMULATED.csv",
        help="the model's results, or a sweep's folder",
    )
    parser.add_argument(
        "hardware",
        type=Path,
        nargs="+",
        metavar="HARDWARE",
        help="the measurements: CSV files, folders of them, or a folder of Dichler's raw results",
    )
    parser.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help="folder for report.html and summary.json (default: that of SIMULATED.csv)",
    )
    parser.add_argument(
        "--max-error",
        type=percentage,
        metavar="PERCENT",
        help="exit 1 if the mean slowdown error on hold-out points is larger",
    )


def percentage(text: str) -> float:
    """An argparse type for `10` or `10%`."""
    value = float(text.removesuffix("%"))
    if not 0 <= value < math.inf:
        raise ValueError(text)
    return value


def run(args: argparse.Namespace) -> int:
    from mtesim.validation import swept

    # A sweep has a report.html of its own.
    sweep = swept.folder_of(args.simulated)
    out = args.out or (sweep / "compare" if sweep else args.simulated.parent)
    return compare(args.simulated, args.hardware, out, args.max_error)


@contextmanager
def _without_gc() -> Iterator[None]:
    """Pause the garbage collector. Points have no reference cycles, and there may be millions."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_without_gc()
def compare(
    simulated: Path,
    hardware: Sequence[Path],
    out: Path,
    max_error: float | None,
    only: "pd.DataFrame | None" = None,
) -> int:
    """Print the comparison and write its files. Returns the exit status, or raises UsageError.

    `only` has the rows of `hardware` to compare with, if not all of them.
    """
    # pandas and matplotlib take a second to load, which other subcommands should not pay.
    from mtesim.validation import inputs, points, report, scoring, swept, terminal

    comparison = scoring.score(
        points.reduce(swept.read_simulated(simulated)),
        points.reduce(inputs.read(hardware, simulated) if only is None else only),
    )
    try:
        out.mkdir(parents=True, exist_ok=True)
        report.write_summary(out / "summary.json", comparison, max_error)
        report.write_html(out / "report.html", comparison, max_error, [simulated, *hardware])
    except OSError as error:
        raise UsageError(f"cannot write the report in {out}: {error.strerror}") from error
    terminal.show(comparison, max_error, out / "report.html")

    if max_error is None:
        return 0
    if not comparison.holdout.slowdowns:
        raise UsageError("--max-error cannot be checked: no hold-out slowdown was compared")
    return TOO_FAR_STATUS if comparison.holdout.exceeds(max_error) else 0


def main(argv: Sequence[str] | None = None) -> int:
    """The command line of validation/compare.py."""
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    return report_errors(lambda: run(parser.parse_args(argv)))
