"""`mtesim list`"""

from collections.abc import Sequence

from rich.table import Table

from mtesim.report import tables
from mtesim.setup import building
from mtesim.spec import machines, plugin_keys, runs, workloads
from mtesim.spec.machine_keys import as_text
from mtesim.util.arguments import Parser, one_of


def _table(*columns: str) -> Table:
    table = Table(box=None, pad_edge=False)
    for index, column in enumerate(columns):
        table.add_column(column, no_wrap=index == 0, overflow="fold")
    return table


def _machines() -> Table:
    table = _table("machine", "tags", "modes", "")
    for name in machines.names():
        machine = machines.load(name)
        kind = as_text(machine["tagstore.kind"])
        table.add_row(name, kind, " ".join(machine.modes), machine.description)
    return table


def _workloads() -> Table:
    table = _table("workload", "")
    for workload in map(workloads.load, [*workloads.names(), *workloads.server_names()]):
        table.add_row(
            workload.name, workload.summary + (" (boots Linux)" * bool(workload.packages))
        )
        for key in workload.parameters:
            table.add_row(f"  {key.name}={key.default}", f"  {key.help} ({key.allowed})")
    return table


def _keys(machine: machines.Machine) -> Table:
    table = _table("key", machine.name, "basis", "")
    keys = plugin_keys.all_keys(machine.plugins)
    for key, setting in machine.settings.items():
        table.add_row(key, as_text(setting.value), setting.basis, keys[key].help)
    return table


def main(argv: Sequence[str]) -> int:
    parser = Parser(prog="mtesim list")
    kinds = ("machines", "workloads", "keys")
    parser.add_argument("what", nargs="?", type=one_of("list", kinds), help="|".join(kinds))
    parser.add_argument(
        "--machine", default=runs.DEFAULT_MACHINE, metavar="NAME|FILE.toml", help="for keys"
    )
    runs.add_plugin_option(parser)
    args = parser.parse(argv)
    building.ensure_mechanisms(args.plugin)

    console = tables.console(pipe_width=200)
    if args.what == "keys":
        console.print(_keys(machines.load(args.machine, args.plugin)))
    if args.what in (None, "machines"):
        console.print(_machines())
    if args.what is None:
        console.print()
    if args.what in (None, "workloads"):
        console.print(_workloads())
    return 0
