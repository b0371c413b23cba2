"""How the manual writes a table, a number and a machine's name."""

from collections.abc import Iterable, Sequence
from decimal import Decimal

from tabulate import tabulate

CORES = {
    "pixel8-x3": "X3",
    "pixel8-x3 speculative": "X3+",
    "pixel9-x4": "X4",
    "pixel9-x4 speculative": "X4+",
    "pixel8-a715": "A715",
    "pixel9-a720": "A720",
    "pixel8-a510": "A510",
    "pixel9-a520": "A520",
    "ampereone": "AmpereOne",
}


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return tabulate(list(rows), header, tablefmt="github", disable_numparse=True)


def ratio(value: float) -> str:
    """A slowdown, to three significant figures. As a float, 1.335 would round to 1.33."""
    step = "0.01" if value < 10 else "0.1" if value < 100 else "1"
    return str(Decimal(str(value)).quantize(Decimal(step)))


def percent(value: float) -> str:
    return f"{value:.1f}%"
