"""`mtesim run`"""

import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

from mtesim import programs, results, runs
from mtesim.arguments import Parser
from mtesim.commands import engines
from mtesim.errors import USAGE_STATUS, SimulatorError
from mtesim.gem5 import launch


def main(argv: Sequence[str]) -> int:
    parser = Parser(prog="mtesim run", usage=f"%(prog)s {runs.USAGE}")
    engines.add_option(parser)
    parser.add_argument(
        "--out", type=Path, default=Path("mtesim-out"), metavar="DIR", help="default: %(default)s"
    )
    runs.add_options(parser)
    run, args = runs.parse(parser, argv)
    if run.workload is None:
        programs.inspect(Path(run.words[0]))
    gem5 = engines.ready(args.engine)

    launch.prepare(args.out)
    with subprocess.Popen(launch.command(gem5.binary, run, args.out)) as process:
        # gem5 answers an interrupt by writing what it has, so pass it on and wait for that.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: process.send_signal(signal.SIGINT))
        status = process.wait()
    if status != USAGE_STATUS and not (args.out / results.FILE_NAME).exists():
        raise SimulatorError(f"gem5 stopped with status {status} and no result")
    return status
