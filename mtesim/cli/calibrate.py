"""`mtesim calibrate`"""

import argparse
import statistics
from collections.abc import Sequence
from pathlib import Path

from mtesim.calibration import fit, outcome, parameters, targets
from mtesim.calibration.model import Model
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
    add("--machine", required=True, metavar="NAME|FILE.toml", help="the machine to start from")
    add("--out", required=True, type=Path, metavar="FILE.toml", help="the machine file to write")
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
        help="fit a sample of this many (default: %(default)s)",
    )
    add("--seed", type=whole_number(0), default=1, metavar="N", help="for that sample")
    add(
        "--work",
        type=Path,
        default=Path("out/calibration"),
        metavar="DIR",
        help="keeps the runs, to resume from (default: %(default)s)",
    )
    add("--no-gem5", action="store_true", help="do not check the result in gem5")
    run_options.add_sampling_options(parser)
    batches.add_jobs(parser)
    return parser.parse(argv)


def main(argv: Sequence[str]) -> int:
    args = _parse(argv)
    building.ensure_mechanisms()
    machine = machines.load(args.machine)
    _check_output(args.out, args.machine)
    table = inputs.read(args.hardware, args.out)
    chip = _chip(args.chip, machine, sorted(set(table["machine"])))
    measured = [p for p in targets.of_chip(table, chip) if p.mte in ("off", *machine.modes)]
    free = parameters.free(machine, args.key, same_chip=chip == machine.name.lower())
    sample = targets.sample([p for p in measured if p.role == "fit"], args.experiments, args.seed)
    if not sample:
        raise UsageError(f"{machine.name} has none of the modes of {chip}'s fit points")

    own = programs.of(table[table["machine"] == chip])

    def model(engine: Engine, points: Sequence[Point]) -> Model:
        sampling = run_options.sampling_of(args) if engine.name == "quick" else {}
        return Model(engine, args.machine, points, args.work, args.jobs, sampling, own)

    quick = selection.ready("quick")
    slowdowns = [point for point in sample if point.metric == "slowdown"][:_CHECKED_IN_GEM5]
    checks_in_gem5 = bool(slowdowns) and not args.no_gem5
    progress = Progress(fit.most_steps(free) + 1 + checks_in_gem5)
    found = fit.fit(model(quick, sample), machine, free, progress)
    settings = _settings(machine, found, chip, measured)
    outcome.write(args.out, args.machine, f"{chip}, fitted from {machine.name}", settings)

    progress.step("scoring every point, before and after")
    whole = model(quick, measured)
    errors = [whole.errors(whole.cycles(values)) for values in ({}, found.values)]
    outcome.show_values(machine, found)
    outcome.show_errors(measured, *errors)

    if checks_in_gem5:
        progress.step("checking in gem5")
        try:
            gem5 = selection.ready("gem5", [run.run() for run in model(quick, slowdowns).runs])
        except UsageError as error:
            print(f"Not checked in gem5: {error}")
        else:
            both = (model(quick, slowdowns), model(gem5, slowdowns))
            outcome.show_check(slowdowns, *(m.errors(m.cycles(found.values)) for m in both))
    print(f"Wrote {args.out}")
    return 0


def _check_output(path: Path, start: str) -> None:
    """Refuse a bad --out now, and not after the long fit."""
    if path.suffix.lower() != ".toml" or path.is_dir():
        raise UsageError(f"--out {path}: expected a file whose name ends in .toml")
    if not path.parent.is_dir():
        raise UsageError(f"--out {path}: there is no folder {path.parent}")
    if path.resolve() in machines.files_of(start):
        raise UsageError(f"--out {path}: the new file extends that one, so cannot replace it")


def _chip(asked: str | None, machine: Machine, present: Sequence[str]) -> str:
    if asked and asked.lower() not in present:
        raise unknown("chip in these measurements", asked, present)
    for name in filter(None, (asked, machine.name)):
        if name.lower() in present:
            return name.lower()
    if len(present) > 1:
        raise UsageError(f"the measurements are of {', '.join(present)}: choose one with --chip")
    return present[0]


def _settings(
    machine: Machine, found: fit.Fit, chip: str, measured: Sequence[Point]
) -> dict[str, Setting]:
    settings = {}
    clocks = [point.ghz for point in measured if point.ghz]
    if clocks and chip != machine.name.lower():
        settings["core.ghz"] = Setting(statistics.median_low(clocks), "measured", chip)
    emulated = "" if all(point.is_silicon for point in measured) else ", which are not silicon"
    for key, value in found.values.items():
        doubt = f"; but {found.undetermined[key]}" if key in found.undetermined else ""
        if value != machine[key] or not doubt:
            settings[key] = Setting(value, "fitted", f"{chip}'s fit points{emulated}{doubt}")
    return settings
