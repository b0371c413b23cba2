"""The tables of the study datacentre, in docs/studies.md."""

from statistics import geometric_mean

import pandas as pd

from result_tables.markdown import table
from result_tables.sweep_results import grid, read

_UNTAGGED, _ECC, _APART = "ECC, untagged", "ECC", "sequestered"
_GHZ, _FULL_CHIP = 3.2, 192


def _programs() -> pd.DataFrame:
    """The points that have no table of their own."""
    return read("datacentre").query("program not in ('scaled down', 'untouched blocks')")


def _by_design(column: str) -> pd.DataFrame:
    points = _programs()
    return points.pivot(index=["program", "copies"], columns="design", values=column)


def beside_ampere() -> str:
    """Ratios of performance, as in Ampere's Figure 5."""
    ours = _by_design("slowdown")
    full, alone = (ours.xs(copies, level="copies") for copies in (_FULL_CHIP, 1))
    theirs = _by_design("published_slowdown").xs(_FULL_CHIP, level="copies").dropna(how="all")
    ratios = pd.DataFrame(
        {
            "Platform MTE": 1 / full[_UNTAGGED],
            "Platform MTE, silicon": 1 / theirs[_UNTAGGED],
            "Tagging, one copy": alone[_UNTAGGED] / alone[_ECC],
            "Tagging": full[_UNTAGGED] / full[_ECC],
            "Tagging, silicon": theirs[_UNTAGGED] / theirs[_ECC],
            "Sequestered against ECC": full[_ECC] / full[_APART],
        }
    ).dropna()
    sources = read("datacentre").dropna(subset="published_source").groupby("program")
    names = sources["published_source"].first().str.partition(",")[0]
    ratios = ratios.loc[names.sort_values().index].rename(lambda own: f"{own} ({names[own]})")
    ratios.loc["Geometric mean"] = ratios.apply(geometric_mean)
    rows = ([name, *(f"{value:.3f}" for value in row)] for name, row in ratios.iterrows())
    return table(["Stand-in (for)", *ratios.columns], rows)


def side_by_side() -> str:
    """Each cell has ECC's figure, and then that of sequestered tags."""
    points = _programs()
    is_swept = points.groupby("program")["copies"].transform("nunique") > len({1, _FULL_CHIP})
    shown = points[is_swept | (points["copies"] == _FULL_CHIP)]
    columns = {
        "Slowdown": (shown["slowdown"], "{:.2f}"),
        "Time, ms": (shown["cycles"] / _GHZ / 1e6, "{:,.1f}"),
        "DRAM, GB/s": (shown["dram_gb_per_second"], "{:.3g}"),
        "Mesh transactions a µs": (
            (shown["coherent_reads"] + shown["coherent_writes"]) / shown["cycles"] * _GHZ * 1e3,
            "{:,.0f}",
        ),
        "DRAM energy, mJ": (shown["dram_energy_uj"] / 1e3, "{:,.0f}"),
        "Memory lost": (shown["tag_memory_percent"], "{:.2g}%"),
    }
    rows = []
    for (program, copies), same in shown.groupby(["program", "copies"]):
        pair = [same.index[same["design"] == design][0] for design in (_ECC, _APART)]
        cells = (" / ".join(form.format(of[i]) for i in pair) for of, form in columns.values())
        rows.append([program, copies, *cells])
    return table(["Program", "Copies", *columns], rows)


def by_copies(program: str) -> str:
    points = read("datacentre")
    shown = points[(points["program"] == program) & (points["design"] != _UNTAGGED)]
    return grid(shown, {"copies": "Copies"}, "design")
