"""`mtesim build`"""

from collections.abc import Sequence

from mtesim import building
from mtesim.arguments import Parser


def main(argv: Sequence[str]) -> int:
    parser = Parser(prog="mtesim build")
    parser.add_argument(
        "targets", nargs="*", help="extension, workloads or tests (default: the first two)"
    )
    return building.scons(parser.parse(argv).targets)
