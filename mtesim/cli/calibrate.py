"""`mtesim calibrate`"""

import argparse
import itertools
import statistics
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from mtesim.calibration import cross_validation, fit, outcome, parameters, targets
from mtesim.calibration.cores import Cores
from mtesim.calibration.model import Model
from mtesim.calibration.parameters import Range
from mtesim.calibration.progress import Progress
from mtesim.cli import batches
from mtesim.engines import selection
from mtesim.engines.interface import Engine
from mtesim.setup import building
from mtesim.spec import machines, run_options
from mtesim.spec.machines import Machine, Setting
from mtesim.util.arguments import Parser, whole_number
from mtesim.util.errors import UsageError, unknown
from mtesim.validation import inputs, programs
from mtesim.validation.points import Point

_CHECKED_IN_GEM5 = 4


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = Parser(prog="mtesim calibrate")
    add = parser.add_argument
    add("hardware", type=Path, nargs="+", metavar="HARDWARE.csv", help="the measurements")
    add(
        "--machine",
        required=True,
        action="append",
        metavar="NAME|FILE.toml",
        help="the machine to start from; repeat it to fit several cores of one chip together",
    )
    add(
        "--out",
        required=True,
        type=Path,
        metavar="FILE.toml|DIR",
        help="the machine file to write; for several cores, the folder for their files",
    )
    add(
        "--chip",
        metavar="NAME",
        help="whose rows to use (default: the machine's, or the only one's)",
    )
    add(
        "--key",
        action="append",
        default=[],
        help="fit only these (default: all that are not known)",
    )
    add(
        "--experiments",
        type=whole_number(1),
        default=24,
        metavar="N",
        help="fit a sample of this many for each core (default: %(default)s)",
    )
    add("--seed", type=whole_number(0), default=1, metavar="N", help="for that sample")
    add(
        "--work",
        type=Path,
        default=Path("out/calibration"),
        metavar="DIR",
        help="keeps the runs, to resume from (default: %(default)s)",
    )
    add(
        "--cross-validate",
        action="store_true",
        help="also predict each workload from values that were refitted without it",
    )
    add("--no-gem5", action="store_true", help="do not check the result in gem5")
    run_options.add_sampling_options(parser)
    batches.add_jobs(parser)
    return parser.parse(argv)


def main(argv: Sequence[str]) -> int:
    args = _parse(argv)
    building.ensure_mechanisms()
    starts = {file: machines.load(file) for file in args.machine}
    joint = len(starts) > 1
    if joint and args.chip:
        raise UsageError("with several machines, each has the rows of its own name: drop --chip")
    if not joint:
        _check_file(args.out, args.machine[0])
    table = inputs.read(args.hardware, args.out)
    present = sorted(set(table["machine"]))
    chosen = {_chip(m.name if joint else args.chip, m, present): f for f, m in starts.items()}
    if len(chosen) < len(starts):
        raise UsageError("two of the machines have the same name, and so the same rows")
    cores = Cores.load(chosen)
    if joint:
        _check_folder(args.out, cores)

    measured, sample = [], []
    for chip, machine in cores.machines.items():
        its = [p for p in targets.of_chip(table, chip) if p.mte in ("off", *machine.modes)]
        if not any(point.role == "fit" for point in its):
            raise UsageError(f"{machine.name} has none of the modes of {chip}'s fit points")
        measured += its
        sample += targets.sample([p for p in its if p.role == "fit"], args.experiments, args.seed)
    free = parameters.free_on_chip(cores, args.key)
    own = programs.of(table[table["machine"].isin(list(chosen))])

    def model(engine: Engine, points: Sequence[Point]) -> Model:
        sampling = run_options.sampling_of(args) if engine.name == "quick" else {}
        return Model(engine, cores, points, args.work, args.jobs, sampling, own)

    in_quick = partial(model, selection.ready("quick"))
    slowdowns = [point for point in sample if point.metric == "slowdown"][:_CHECKED_IN_GEM5]
    checks_in_gem5 = bool(slowdowns) and not args.no_gem5
    progress = Progress(fit.most_steps(free) + 1 + args.cross_validate + checks_in_gem5)
    found = fit.fit(in_quick(sample), cores, free, progress)
    _write(args.out, cores, found, measured)

    progress.step("scoring every point, before and after")
    whole = in_quick(measured)
    errors = [whole.errors(whole.cycles(values)) for values in ({}, found.values)]
    outcome.show_values(cores, found)
    outcome.show_errors(measured, *errors)

    if args.cross_validate:
        progress.step("cross-validating")
        ranges = [p for p in free if isinstance(p, Range) and found.values[p.key]]
        cycles = cross_validation.predict(in_quick, cores, ranges, sample, measured, found.values)
        predicted = np.log([cycles[run] for run in whole.runs])
        outcome.show_cross_validation(measured, whole.errors(predicted))
    if checks_in_gem5:
        progress.step("checking in gem5")
        try:
            gem5 = selection.ready("gem5", [run.run() for run in in_quick(slowdowns).runs])
        except UsageError as error:
            print(f"Not checked in gem5: {error}")
        else:
            both = (in_quick(slowdowns), model(gem5, slowdowns))
            outcome.show_check(slowdowns, *(m.errors(m.cycles(found.values)) for m in both))
    print(f"Wrote {args.out}")
    return 0


def _check_file(path: Path, start: str) -> None:
    """Refuse a bad --out now, and not after the long fit."""
    if path.suffix.lower() != ".toml" or path.is_dir():
        raise UsageError(f"--out {path}: expected a file whose name ends in .toml")
    if not path.parent.is_dir():
        raise UsageError(f"--out {path}: there is no folder {path.parent}")
    if path.resolve() in machines.files_of(start):
        raise UsageError(f"--out {path}: the new file extends that one, so cannot replace it")


def _check_folder(folder: Path, cores: Cores) -> None:
    if not folder.is_dir():
        raise UsageError(f"--out {folder}: for several machines, expected a folder that exists")
    for path, start in itertools.product(outcome.files_in(folder, cores), cores.files.values()):
        _check_file(path, start)


def _chip(asked: str | None, machine: Machine, present: Sequence[str]) -> str:
    if asked and asked.lower() not in present:
        raise unknown("chip in these measurements", asked, present)
    for name in filter(None, (asked, machine.name)):
        if name.lower() in present:
            return name.lower()
    if len(present) > 1:
        raise UsageError(f"the measurements are of {', '.join(present)}: choose one with --chip")
    return present[0]


def _write(out: Path, cores: Cores, found: fit.Fit, measured: Sequence[Point]) -> None:
    emulated = "" if all(point.is_silicon for point in measured) else ", which are not silicon"
    source = f"{' and '.join(cores.machines)}'s fit points{emulated}"
    settings = {}
    for key, value in found.values.items():
        doubt = f"; but {found.undetermined[key]}" if key in found.undetermined else ""
        if value != cores[key] or not doubt:
            settings[key] = Setting(value, "fitted", source + doubt)
    if len(cores.machines) > 1:
        outcome.write_chip(out, cores, settings)
        return
    [(chip, machine)] = cores.machines.items()
    clocks = [point.ghz for point in measured if point.ghz]
    if clocks and chip != machine.name.lower():
        settings = {"core.ghz": Setting(statistics.median_low(clocks), "measured", chip)} | settings
    outcome.write(out, cores.files[chip], f"{chip}, fitted from {machine.name}", settings)
