"""`mtesim run`"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from mtesim.engines import outputs, replay, results, selection
from mtesim.explain import explanation
from mtesim.spec import runs
from mtesim.util.arguments import Parser
from mtesim.util.errors import say


def main(argv: Sequence[str]) -> int:
    parser = Parser(prog="mtesim run", usage=f"%(prog)s {runs.USAGE}")
    add = parser.add_argument
    selection.add_option(parser)
    add("--out", type=Path, default=Path("mtesim-out"), metavar="DIR", help="default: %(default)s")
    add("--explain", action="store_true", help="say what the overhead is made of, and who pays")
    runs.add_options(parser)
    run, args = runs.parse(parser, argv)
    if args.explain:
        run = replace(run, overhead=True, profile=True)
    engine = selection.ready(args.engine, [run])
    with outputs.claimed(args.out) as folder:
        with suppress(OSError):  # The engine says why a folder cannot be written.
            (folder / explanation.FILE_NAME).unlink()
        source = replay.of_stdin(folder) if args.explain else None
        status = engine.attend(run, folder)
        made = args.explain and (folder / results.FILE_NAME).exists()
        if made and results.read(folder).overhead:
            say(explanation.make(engine, run, folder, source).render(folder))
    return status
