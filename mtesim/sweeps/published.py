"""Other people's figures, which a study shows beside its own. Nothing is ever fitted to them."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from mtesim.spec.settings import canonical
from mtesim.util.errors import UsageError


@dataclass(frozen=True)
class Published:
    labels: Mapping[str, str]
    """The figure is shown beside every point that has these labels."""
    slowdown: float
    source: str


def parse(tables: object, label_of: Callable[[str, object], str]) -> list[Published]:
    """A study's [[published]] tables. `label_of` checks a varied key and one of its values."""
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise UsageError("published must be a list of tables: head each with [[published]]")
    found = []
    for table in tables:
        entries = {canonical(key): value for key, value in table.items()}
        source = entries.pop("source", None)
        series = [key for key, value in entries.items() if isinstance(value, dict)]
        if not source or not isinstance(source, str) or len(series) != 1:
            raise UsageError(
                "each [[published]] needs a source, and one varied key with a table of slowdowns"
            )
        slowdowns = entries.pop(key := series[0])
        shared = {name: label_of(name, value) for name, value in entries.items()}
        for label, slowdown in slowdowns.items():
            if type(slowdown) not in (int, float) or not 0 < slowdown < math.inf:
                raise UsageError(f"a published slowdown must be above 0, not {slowdown!r}")
            found.append(Published({**shared, key: label_of(key, label)}, slowdown, source))
    return found


def cells(figures: Sequence[Published], labels: Mapping[str, str]) -> dict[str, object]:
    """The cells for the first published figure that matches a point's labels."""
    for figure in figures:
        if figure.labels.items() <= labels.items():
            return {"published_slowdown": figure.slowdown, "published_source": figure.source}
    return {}
