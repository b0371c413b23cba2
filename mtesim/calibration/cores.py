"""Several cores of one chip, to be fitted together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, Self, TypeVar

from mtesim.spec import machines
from mtesim.spec.machine_keys import Value, is_of_chip
from mtesim.spec.machines import Machine, Setting
from mtesim.util.errors import UsageError

_Item = TypeVar("_Item")


class Tunable(Protocol):
    """What a fit needs of a `Machine`, or of `Cores`."""

    def __getitem__(self, key: str) -> Value: ...
    def number(self, key: str) -> float: ...
    def override(self, values: Mapping[str, object]) -> Self: ...


@dataclass(frozen=True)
class Cores:
    """Machines by their names in the measurements.

    A key of the chip has one value for all of them. Any other key is written `NAME/KEY`, unless
    there is only one core.
    """

    files: Mapping[str, str]
    machines: Mapping[str, Machine]

    @classmethod
    def load(cls, files: Mapping[str, str]) -> Self:
        loaded = {name: machines.load(file) for name, file in files.items()}
        first, *others = loaded.values()
        for other in others:
            for key in filter(is_of_chip, first.settings):
                if other[key] != first[key]:
                    raise UsageError(
                        f"{first.name} and {other.name} are not cores of one chip: "
                        f"their {key} differs"
                    )
        return cls(files, loaded)

    def key_for(self, name: str, key: str) -> str:
        return key if len(self.machines) == 1 or is_of_chip(key) else f"{name}/{key}"

    def values_for(self, name: str, values: Mapping[str, _Item]) -> dict[str, _Item]:
        """The values that apply to one core, by plain keys."""
        split = ((*key.rpartition("/")[::2], value) for key, value in values.items())
        return {key: value for core, key, value in split if core in ("", name)}

    def setting(self, key: str) -> Setting:
        machine, plain = self._find(key)
        return machine.settings[plain]

    def __getitem__(self, key: str) -> Value:
        return self.setting(key).value

    def number(self, key: str) -> float:
        machine, plain = self._find(key)
        return machine.number(plain)

    def override(self, values: Mapping[str, object]) -> Self:
        changed = {n: m.override(self.values_for(n, values)) for n, m in self.machines.items()}
        return type(self)(self.files, changed)

    def _find(self, key: str) -> tuple[Machine, str]:
        name, _, plain = key.rpartition("/")
        return self.machines[name or next(iter(self.machines))], plain


def by_chip(files: Sequence[str]) -> list[Cores]:
    """These machines, grouped by their chip files. One that names no chip is alone."""
    groups: dict[str, dict[str, str]] = {}
    for file in files:
        machine = machines.load(file)
        groups.setdefault(machine.chip or file, {})[machine.name.lower()] = file
    return [Cores.load(group) for group in groups.values()]
