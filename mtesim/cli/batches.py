"""The options of the commands that simulate many points."""

from pathlib import Path

from mtesim.batch import jobs
from mtesim.util.arguments import Parser, whole_number


def add_options(parser: Parser, machine_help: str = "only these machines") -> None:
    add = parser.add_argument
    add("--machine", action="append", default=[], metavar="NAME|FILE.toml", help=machine_help)
    add("--workload", action="append", default=[], metavar="NAME", help="only these workloads")
    add("--out", type=Path, default=Path("out"), metavar="DIR", help="default: %(default)s")
    add_jobs(parser)
    add_rerun(parser)


def add_rerun(parser: Parser) -> None:
    parser.add_argument(
        "--rerun", "--force", action="store_true", help="make finished runs again too"
    )


def add_jobs(parser: Parser) -> None:
    cores = jobs.cores()
    parser.add_argument(
        "--jobs", type=whole_number(1), default=cores, metavar="N", help="simulations at once"
    )
