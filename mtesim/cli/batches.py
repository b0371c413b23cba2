"""The options of the commands that simulate many points."""

import argparse
from pathlib import Path

from mtesim.batch import jobs
from mtesim.setup import building
from mtesim.spec import plugins, runs
from mtesim.util.arguments import Parser, whole_number


def add_options(parser: Parser, machine_help: str = "only these machines") -> None:
    add = parser.add_argument
    add("--machine", action="append", default=[], metavar="NAME|FILE.toml", help=machine_help)
    add("--workload", action="append", default=[], metavar="NAME", help="only these workloads")
    add("--out", type=Path, default=Path("out"), metavar="DIR", help="default: %(default)s")
    runs.add_plugin_option(parser)
    add_jobs(parser)
    add_rerun(parser)


def built_plugins(args: argparse.Namespace) -> tuple[str, ...]:
    """The files of --plugin, built so that a machine file can have their keys."""
    building.ensure_mechanisms(args.plugin)
    return plugins.resolved(args.plugin)


def add_rerun(parser: Parser) -> None:
    parser.add_argument(
        "--rerun", "--force", action="store_true", help="make finished runs again too"
    )


def add_jobs(parser: Parser) -> None:
    cores = jobs.cores()
    parser.add_argument(
        "--jobs", type=whole_number(1), default=cores, metavar="N", help="simulations at once"
    )
