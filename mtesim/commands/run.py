"""`mtesim run`"""

from collections.abc import Sequence
from pathlib import Path

from mtesim import engines, runs
from mtesim.arguments import Parser


def main(argv: Sequence[str]) -> int:
    parser = Parser(prog="mtesim run", usage=f"%(prog)s {runs.USAGE}")
    engines.add_option(parser)
    parser.add_argument(
        "--out", type=Path, default=Path("mtesim-out"), metavar="DIR", help="default: %(default)s"
    )
    runs.add_options(parser)
    run, args = runs.parse(parser, argv)
    return engines.ready(args.engine, [run]).attend(run, args.out)
