"""Reads a study's recorded results from studies/results/, and lays them out as a grid."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from mtesim.util.paths import STUDIES
from result_tables.markdown import CORES, ratio, table

Row = Mapping[Any, Any]


def read(study: str, role: str = "point") -> pd.DataFrame:
    """The study's points or its baselines, with the machine's short name in the column `core`."""
    rows = pd.read_csv(STUDIES / "results" / f"{study}.csv")
    if (rows["status"] != "ok").any():
        raise ValueError(f"the recording of {study} has runs that did not finish")
    rows = rows[rows["role"] == role]
    return rows.assign(core=rows["machine"].map(CORES))


def with_gem5(row: Row) -> str:
    """The quick engine's slowdown, and gem5's where the study confirmed the point."""
    gem5 = row.get("gem5_slowdown")
    return ratio(row["slowdown"]) + ("" if pd.isna(gem5) else f" (gem5 {ratio(gem5)})")


def with_silicon(row: Row) -> str:
    """The quick engine's slowdown, and in brackets the published one where the study has it."""
    silicon = row["published_slowdown"]
    return ratio(row["slowdown"]) + ("" if pd.isna(silicon) else f" ({ratio(silicon)})")


def grid(
    points: pd.DataFrame,
    down: Mapping[str, str],
    across: str,
    cell: Callable[[Row], str] = with_gem5,
) -> str:
    """A row for each combination of the `down` keys, and a column for each value of `across`.

    `down` maps each key to its heading. Values keep the order that they have in the study.
    """
    ranks = {key: pd.factorize(points[key])[0] for key in down}
    points = points.assign(cell=[cell(row) for row in points.to_dict("records")])
    ordered = points.sort_values(list(down), key=lambda column: ranks[str(column.name)])
    cells = ordered.pivot(index=list(down), columns=across, values="cell").reset_index()
    rows = ordered[list(down)].drop_duplicates().merge(cells).fillna("")
    columns = list(points[across].unique())
    return table([*down.values(), *map(str, columns)], rows[[*down, *columns]].to_numpy().tolist())
