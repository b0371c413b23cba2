"""The choice of engine, which `run` and `validate` share."""

from mtesim import building
from mtesim.arguments import Parser, one_of
from mtesim.errors import UsageError
from mtesim.gem5 import install


def add_option(parser: Parser) -> None:
    parser.add_argument(
        "--engine",
        default="auto",
        type=one_of("engine", ("auto", "gem5", "quick")),
        metavar="auto|gem5",
        help="auto takes gem5, the only engine so far",
    )


def ready(engine: str) -> install.Gem5:
    """The engine, with everything that it needs built."""
    if engine == "quick":
        raise UsageError("this version has no quick engine; use --engine gem5")
    gem5 = install.find()
    building.ensure(gem5)
    return gem5
