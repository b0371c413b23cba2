"""The instruction table: access-rate and tag-rate as instructions a cycle, a column a core."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mtesim.validation import digest, wording
from mtesim.validation.scoring import Pair

_WORKLOADS = ("access-rate", "tag-rate")
_LATENCY = "irg-chain"
_OPS = ("ldr", "str", "irg", _LATENCY, "ldg", "stg", "st2g", "stzg", "stz2g", "stgp", "dc-gva")
_MODES = ("off", "async", "asymm", "sync")
_MAX_ROWS = 60


class Row(NamedTuple):
    op: str
    others: str  # its other parameters
    mte: str

    @property
    def is_latency(self) -> bool:
        return self.op == _LATENCY

    @property
    def name(self) -> str:
        return "IRG" if self.is_latency else self.op.upper().replace("-", " ")


class Column(NamedTuple):
    machine: str
    variant: str
    source: str  # empty unless the machine has several


@dataclass(frozen=True)
class Cell:
    pair: Pair
    model: float
    reference: float
    unit: str = ""  # of a figure that could not be turned into cycles

    @property
    def error_pct(self) -> float:
        return 100 * (self.model / self.reference - 1)

    def __str__(self) -> str:
        values = (self.model, self.reference)
        return " / ".join(
            wording.quantity(v, self.unit) if self.unit else wording.number(v) for v in values
        )


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    columns: list[Column]
    cells: dict[tuple[Row, Column], Cell]
    left_out: int


def table(pairs: Sequence[Pair], max_columns: int) -> Table | None:
    """None if neither workload was compared."""
    chosen = [pair for pair in pairs if pair.reference.experiment.workload in _WORKLOADS]
    if not chosen:
        return None
    machines = digest.grouped(chosen, digest.machine_of)
    placed: dict[tuple[Row, Column], Pair] = {}
    offs: dict[object, list[Pair]] = {}
    for machine in sorted(machines)[:max_columns]:
        own = machines[machine][: _MAX_ROWS * max_columns]
        repeated = max(Counter((_row(p), p.model.variant) for p in own).values()) > 1
        for pair in own:
            column = Column(machine, pair.model.variant, wording.origin(pair) if repeated else "")
            placed.setdefault((_row(pair), column), pair)
            if pair.reference.mte == "off":
                offs.setdefault(pair.reference.experiment, []).append(pair)

    rows = sorted({row for row, _ in placed}, key=_order)[:_MAX_ROWS]
    columns = sorted({column for _, column in placed})[:max_columns]
    cells = {
        (row, column): _cell(pair, offs.get(pair.reference.experiment, []), row.is_latency)
        for (row, column), pair in placed.items()
        if row in rows and column in columns
    }
    return Table(rows, columns, cells, len(chosen) - len(cells))


def _row(pair: Pair) -> Row:
    params = digest.parameters(pair)
    op = params.pop("op", pair.reference.experiment.workload)
    others = " ".join(f"{k}={v}" for k, v in params.items() if (k, v) != ("page", "tagged"))
    return Row(op, others.replace("page=untagged", "untagged page"), pair.reference.mte)


def _order(row: Row) -> tuple[object, ...]:
    place = _OPS.index(row.op) if row.op in _OPS else len(_OPS)
    return (place, row.op, row.others, _MODES.index(row.mte))


def _cell(pair: Pair, offs: Sequence[Pair], is_latency: bool) -> Cell:
    cycles = _cycles(pair, offs)
    if cycles is None:
        return Cell(pair, pair.predicted, pair.reference.value, pair.reference.metric)
    model, reference = cycles
    return Cell(pair, model, reference) if is_latency else Cell(pair, 1 / model, 1 / reference)


def _cycles(pair: Pair, offs: Sequence[Pair]) -> tuple[float, float] | None:
    """Cycles an instruction in the model and the reference, each from its own `off` time."""
    if not pair.is_slowdown:
        model = pair.model.time_in("cycles_per_op", pair.reference.ghz)
        reference = pair.reference.time_in("cycles_per_op", pair.model.ghz)
        return (model, reference) if model and reference else None

    def likeness(off: Pair) -> tuple[bool, ...]:
        return (
            off.model.variant == pair.model.variant,
            wording.origin(off) == wording.origin(pair),
            off.reference.ghz == pair.reference.ghz,
        )

    usable = [
        off
        for off in offs
        if off.model.variant in (pair.model.variant, "")
        and off.reference.engine == pair.reference.engine
    ]
    base = _cycles(max(usable, key=likeness), ()) if usable else None
    return (base[0] * pair.predicted, base[1] * pair.reference.value) if base else None
