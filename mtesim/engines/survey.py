"""The quick engine's sampled run, as a process that gem5 starts in order to choose its windows.

gem5's embedded Python cannot import the quick engine, whose set-up needs our own environment.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

from mtesim.engines import replay, selection
from mtesim.spec import runs
from mtesim.util.arguments import Parser
from mtesim.util.errors import report_errors


def main(argv: Sequence[str]) -> int:
    """Leave the result, the timeline and the guest's output in a folder."""
    parser = Parser(prog="python -m mtesim.engines.survey")
    parser.add_argument("--out", type=Path, required=True)
    runs.add_options(parser)
    run, args = runs.parse(parser, argv)
    source = replay.of_stdin(args.out)
    stdin = source if isinstance(source, replay.SameFile) else Path("/dev/stdin")
    selection.ready("quick", [run]).simulate(run, args.out, stdin)
    return 0


if __name__ == "__main__":
    sys.exit(report_errors(lambda: main(sys.argv[1:])))
