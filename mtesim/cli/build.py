"""`mtesim build`"""

from collections.abc import Sequence

from mtesim.setup import building, packages, quick_install
from mtesim.spec import runs
from mtesim.util.arguments import Parser, one_of

# The groups of system packages that each target needs.
_TARGETS = {
    "workloads": ["build"],
    "extension": ["build"],
    "quick": ["build", "quick"],
    "system": ["build", "quick", "system"],
    "tests": ["build", "quick", "test"],
}


def main(argv: Sequence[str]) -> int:
    parser = Parser(prog="mtesim build")
    parser.add_argument(
        "targets",
        nargs="*",
        type=one_of("target", tuple(_TARGETS)),
        help=f"{', '.join(_TARGETS)} (default: workloads, quick and, if gem5 is built, extension)",
    )
    runs.add_plugin_option(parser)
    args = parser.parse(argv)
    targets = args.targets
    if args.plugin and not targets:
        building.ensure_mechanisms(args.plugin)
        return 0
    packages.install([group for target in targets or ["quick"] for group in _TARGETS[target]])
    status = building.scons(targets)
    if status == 0:
        building.ensure_mechanisms(args.plugin)
    if status == 0 and (not targets or "quick" in targets):
        quick_install.QEMU.ensure()
    return status
