"""The functions and the instructions that pay an overhead, from the runs' profiles."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from mtesim.engines.results import Result
from mtesim.explain.causes import Cause
from mtesim.util import elf

_MOST = 25
_Group = TypeVar("_Group", bound=Hashable)
Place = tuple[str, int]
"""An ELF file, and a virtual address in that file."""


@dataclass(frozen=True)
class Payer:
    """A function or an instruction, with its extra cycles in total and by cause."""

    name: str
    file: str
    cycles: int
    causes: Mapping[str, int]
    address: int | None = None
    instruction: str | None = None


class Ledger:
    def __init__(self, result: Result, baseline: Result, causes: Sequence[Cause]) -> None:
        self._overhead = _by_place([(1, result), (-1, baseline)])
        self._causes = {cause.name: _by_place(cause.terms) for cause in causes}
        files = {file for book in (self._overhead, *self._causes.values()) for file, _ in book}
        self._binaries = {file: elf.read(Path(file)) for file in files}

    def functions(self) -> list[Payer]:
        def function(place: Place) -> tuple[str, str]:
            found = self._binaries[place[0]].function_at(place[1])
            return place[0], found[0] if found else "(no symbol)"

        largest = self._largest(function)
        return [Payer(name, file, cycles, causes) for (file, name), cycles, causes in largest]

    def instructions(self) -> list[Payer]:
        payers = []
        for (file, address), cycles, causes in self._largest(lambda place: place):
            binary = self._binaries[file]
            found = binary.function_at(address)
            name = f"{found[0]}+{found[1]:#x}" if found else f"{address:#x}"
            payers.append(
                Payer(name, file, cycles, causes, address, binary.instruction_at(address))
            )
        return payers

    def _largest(
        self, group_of: Callable[[Place], _Group]
    ) -> list[tuple[_Group, int, dict[str, int]]]:
        def totals(book: Mapping[Place, float]) -> Counter[_Group]:
            sums: dict[_Group, float] = defaultdict(float)
            for place, cycles in sorted(book.items()):
                sums[group_of(place)] += cycles
            return Counter({group: round(cycles) for group, cycles in sums.items()})

        by_cause = {name: totals(book) for name, book in self._causes.items()}
        return [
            (group, cycles, {name: sums[group] for name, sums in by_cause.items() if sums[group]})
            for group, cycles in totals(self._overhead).most_common(_MOST)
            if cycles > 0
        ]


def _by_place(terms: Iterable[tuple[int, Result]]) -> dict[Place, float]:
    """A signed sum of profiles. Cores run in parallel, so each is scaled to its run's cycles."""
    book: dict[Place, float] = defaultdict(float)
    for sign, result in terms:
        profile = result.profile or {}
        total = sum(sum(cycles.values()) for cycles in profile.values())
        for file, by_address in profile.items():
            for address, cycles in by_address.items():
                book[file, int(address, 16)] += sign * cycles * result.cycles / total
    return book
