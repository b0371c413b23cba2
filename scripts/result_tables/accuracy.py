"""The recordings in validation/: each engine against silicon, and against the other engine."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from statistics import mean

import pandas as pd

import mtesim
from mtesim.engines import trust
from mtesim.spec.bands import BANDS, band_of
from mtesim.util.paths import SIMULATED
from mtesim.validation import agreement
from result_tables.markdown import CORES, percent, ratio, table

ENGINES = {"quick": "Quick", "gem5": "gem5"}
ROLES = {"holdout": "Hold-out", "fit": "Fit"}
LARGE_ERROR_PCT = 25
_POINT = ["machine", "workload", "params", "mte", "source"]


@dataclass(frozen=True)
class Point:
    """A slowdown measured on silicon. Of several, `source` chooses one, or else the first."""

    label: str
    machine: str
    experiment: str
    mte: str = "sync"
    source: str = ""


_STORES = "access-rate op=str page=tagged"
_WRITES = "random-write size=16MiB"
_FORWARDS = "store-to-load size=16MiB"
_CHASE = "pointer-chase form=words size=16MiB"
_LIST = "array-list length={} size={} stride={}"
_KERNEL = "{} dataset=large form=wasm"

HEADLINE = [
    Point("stores to one address", "pixel9-x4", _STORES),
    Point("gemm", "pixel8-x3", _KERNEL.format("gemm")),
    Point("random writes over 16 MiB", "pixel9-x4", _WRITES),
    Point("a list of arrays", "pixel8-a715", _LIST.format(65536, "1KiB", 512), "async"),
    Point("pointer chase over 16 MiB", "pixel9-a720", _CHASE),
    Point("store-to-load over 16 MiB", "pixel8-a510", _FORWARDS),
    Point("store-to-load over 16 MiB", "pixel9-a520", _FORWARDS, "async"),
    Point("jacobi-2d", "ampereone", _KERNEL.format("jacobi-2d")),
    Point("seidel-2d", "ampereone", _KERNEL.format("seidel-2d")),
]


def _in_both_modes(machines: Sequence[str], experiments: dict[str, str]) -> list[Point]:
    return [
        Point(label, machine, experiment, mte)
        for label, experiment in experiments.items()
        for mte in ("sync", "async")
        for machine in machines
    ]


CLIFFS = {
    "serialised checks": [
        *_in_both_modes(
            ["pixel8-x3", "pixel9-x4"],
            {"stores to one address": _STORES, "random writes over 16 MiB": _WRITES},
        ),
        *(Point(name, "pixel8-x3", _KERNEL.format(name)) for name in ("gemm", "cholesky")),
    ],
    "replayed checks": [
        Point(f"{label} over {size[:-3]} MiB", machine, f"{workload} size={size}")
        for machine, size in [
            ("pixel9-a720", "1MiB"),
            ("pixel9-a520", "4MiB"),
            ("ampereone", "4MiB"),
        ]
        for workload, label in [("random-write", "random writes"), ("random-link", "random links")]
    ],
    "lost prefetching": [
        *(
            Point(
                f"{length:,} arrays of {label}, stride {stride}",
                "pixel8-a715",
                _LIST.format(length, size, stride),
                "async",
            )
            for length, size, label, stride in [
                (4096, "256", "256 bytes (in cache)", 128),
                (131072, "256", "256 bytes", 128),
                (65536, "1KiB", "1 KiB", 512),
                (65536, "1KiB", "1 KiB", 4),
            ]
        ),
        Point("store-loop (control)", "pixel8-a715", "store-loop adds=0 barrier=none page=tagged"),
    ],
    "in-order stalls": _in_both_modes(
        ["pixel8-a510", "pixel9-a520"],
        {"random writes over 16 MiB": _WRITES, "store-to-load over 16 MiB": _FORWARDS},
    ),
    "lost forwarding": [
        Point("jacobi-2d through wasm2c", "ampereone", _KERNEL.format("jacobi-2d")),
        Point("jacobi-2d, native", "ampereone", "jacobi-2d dataset=large form=native"),
        Point("random writes over 16 MiB", "ampereone", _WRITES),
        Point("seidel-2d (control)", "ampereone", _KERNEL.format("seidel-2d")),
        Point("gemm (control)", "ampereone", _KERNEL.format("gemm")),
        Point("pointer chase over 16 MiB (control)", "ampereone", _CHASE),
    ],
    "tag reads": [
        Point("pointer chase over 16 MiB", "pixel8-x3", _CHASE),
        Point("pointer chase over 16 MiB", "pixel9-x4", _CHASE),
        Point("pointer chase over 16 MiB", "pixel8-a715", _CHASE, source="ut-sweep"),
        Point("pointer chase over 16 MiB", "pixel9-a720", _CHASE),
        Point("pointer chase over 16 MiB", "pixel8-a510", _CHASE),
        Point("the same over 512 KiB (control)", "pixel8-x3", _CHASE.replace("16MiB", "512KiB")),
    ],
}


@cache
def _compared(engine: str) -> pd.DataFrame:
    return mtesim.compare(SIMULATED / f"{engine}.csv")


def _score(engine: str, role: str) -> dict[str, float]:
    return dict(_compared(engine).attrs[role])


@cache
def _slowdowns() -> pd.DataFrame:
    """Each scored slowdown on silicon, with a column for each engine. gem5 ran only a sample."""
    quick, gem5 = (
        _compared(engine)
        .query("metric == 'slowdown' and role != 'suspect'")
        .rename(columns={"model": engine})
        for engine in ENGINES
    )
    return quick.merge(gem5[[*_POINT, "gem5"]], how="left", on=_POINT, validate="one_to_one")


def _point_row(point: Point) -> list[str]:
    rows = _slowdowns()
    rows = rows[
        (rows["machine"] == point.machine)
        & (rows["workload"] + " " + rows["params"] == point.experiment)
        & (rows["mte"] == point.mte)
        & rows["source"].str.startswith(point.source)
    ].sort_values("source")[:1]
    if rows.empty:
        raise LookupError(f"no recorded slowdown matches {point}")
    row = rows.iloc[0]

    def simulated(value: float) -> str:
        if pd.isna(value):
            return "not run"
        is_far = 100 * abs(value / row["reference"] - 1) > LARGE_ERROR_PCT
        return f"{ratio(value)}x{'†' if is_far else ''}"

    names = [CORES[point.machine], point.label, point.mte, ROLES[row["role"]].lower()]
    return [*names, *(simulated(row[engine]) for engine in ENGINES), f"{ratio(row['reference'])}x"]


def points(chosen: Sequence[Point]) -> str:
    header = ["Core", "Workload", "Mode", "Role", "Quick engine", "gem5", "Silicon"]
    return table(header, map(_point_row, chosen))


def headline() -> str:
    return points(HEADLINE)


def cliff(name: str) -> str:
    return points(CLIFFS[name])


def headline_errors() -> str:
    found = trust.scores()
    error, free, times = (
        percent(found[f"{kind}mean_abs_error_pct"]) for kind in ("", "mte_is_free_", "baseline_")
    )
    return textwrap.fill(
        f"On {found['slowdowns']:,} published slowdowns, the quick engine's mean error is {error}, "
        f"against {free} for assuming that MTE is free. "
        f"Of those slowdowns, {found['cliffs_found'] + found['cliffs_missed']} are cliffs (1.5x or "
        f"more): the engine finds {found['cliffs_found']}, and predicts {found['cliffs_invented']} "
        f"that silicon does not have. Its absolute times are {times} out. The two engines' "
        f"slowdowns differ by {percent(_engine_differences()['difference'].mean())} on average.",
        width=110,
    )


def errors() -> str:
    statistics = [f"{name}_abs_error_pct" for name in ("mean", "median", "worst")]
    rows = []
    for role, role_name in ROLES.items():
        for engine, name in ENGINES.items():
            score = _score(engine, role)
            found = [percent(score[key]) for key in [*statistics, "mte_is_free_mean_abs_error_pct"]]
            rows.append([f"{role_name} slowdowns", name, score["slowdowns"], *found])
    for engine, name in ENGINES.items():
        score = _score(engine, "holdout")
        found = [percent(score[f"baseline_{key}"]) for key in statistics]
        rows.append(["Hold-out times", name, score["baselines"], *found, ""])
    header = ["Error in", "Engine", "Points", "Mean", "Median", "Worst", "Mean if MTE were free"]
    return table(header, rows)


def _groups(heading: str, grouping: str, names: dict[str, str]) -> str:
    means = [f"{kind}mean_abs_error_pct" for kind in ("", "spread_", "mte_is_free_")]
    return table(
        [heading, "Points", "Mean error", "To the spread", "If MTE were free"],
        (
            [names.get(name, name), score["slowdowns"], *(percent(score[key]) for key in means)]
            for name, score in trust.scores()[grouping].items()
        ),
    )


def gem5_by_band() -> str:
    """Both engines' errors on the slowdowns that gem5 ran."""
    both = _slowdowns().dropna(subset="gem5")
    bands = both["reference"].map(band_of)
    groups = {"All": both, **{band.capitalize(): both[bands == band] for band in BANDS}}
    return table(
        ["Silicon's slowdown", "Points", "Quick engine", "gem5"],
        (
            [
                name,
                len(rows),
                *(percent(100 * (rows[e] / rows["reference"] - 1).abs().mean()) for e in ENGINES),
            ]
            for name, rows in groups.items()
        ),
    )


def by_band() -> str:
    names = {band: f"{band.capitalize()}: {limits}" for band, limits in BANDS.items()}
    return _groups("Silicon's slowdown", "by_band", names)


def by_core() -> str:
    return _groups("Core", "by_machine", CORES)


def by_workload() -> str:
    return _groups("Workload", "by_workload", {})


def record_example() -> str:
    return f"```\n  accuracy         {trust.record_of('pixel8-x3', 2)}\n```"


def role_counts() -> str:
    counts = _compared("quick").query("metric == 'slowdown'")["role"].value_counts()
    roles = ("fit", "holdout", "suspect")
    return table(["Role", "Slowdowns"], ([f"`{role}`", counts[role]] for role in roles))


def _engine_differences() -> pd.DataFrame:
    both = _slowdowns().dropna(subset="gem5")
    return both.assign(difference=100 * (both["quick"] / both["gem5"] - 1).abs())


def engine_agreement() -> str:
    rows = agreement.read(agreement.RECORDED).rows
    differences = {
        "Slowdown, in the validation recordings": list(_engine_differences()["difference"]),
        "Slowdown, in `crosscheck`": [
            abs(row.slowdown_difference_pct) for row in rows if row.case.mte != "off"
        ],
        "Slowdown, in `crosscheck --suite workloads`": [
            abs(row.slowdown_difference_pct)
            for row in agreement.read(agreement.RECORDED_WORKLOADS).rows
            if row.case.mte != "off"
        ],
        "DRAM transactions in `crosscheck`, the worst of a point's four counts": [
            abs(worst) for row in rows if (worst := row.transaction_difference_pct) is not None
        ],
    }
    return table(
        ["Difference between the engines", "Points", "Mean", "Worst"],
        (
            [name, len(values), percent(mean(values)), percent(max(values))]
            for name, values in differences.items()
        ),
    )
