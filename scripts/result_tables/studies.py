"""The tables of docs/studies.md: one function for each study."""

from statistics import geometric_mean

import pandas as pd

from mtesim.util.paths import STUDIES
from result_tables.markdown import percent, ratio, table
from result_tables.sweep_results import grid, read, with_silicon

_WORKLOAD = {"workload": "Workload"}
_SERVER_CORES = 2


def speculative_stores() -> str:
    return grid(read("speculative-stores"), _WORKLOAD, "store_check.in_flight")


def ampereone_forwarding() -> str:
    return grid(read("ampereone-forwarding"), _WORKLOAD, "design")


def tag_storage() -> str:
    return grid(read("tag-storage"), {**_WORKLOAD, "threads": "Cores"}, "tags")


def check_slots() -> str:
    return grid(read("check-slots"), {"case": "Workload"}, "check_slots.count")


def platform_cost() -> str:
    return grid(read("platform-cost"), _WORKLOAD, "tagstore")


def modes() -> str:
    return grid(read("modes"), {"core": "Core", **_WORKLOAD}, "mte")


def android_tagging() -> str:
    return grid(read("android-tagging"), {"env.TASK": "Task", "tagging": "Tagged"}, "core")


def tcma1() -> str:
    points = read("tcma1")
    down = {**_WORKLOAD, "core": "Core", "tcma1": "TCMA1"}
    checked = points.groupby(["workload", "tcma1"])["checked_in_kernel"].sum().unstack()
    removed = (100 * (1 - checked["set"] / checked["clear"])).map(percent)
    return (
        grid(points, down, "threads", lambda row: f"{row['slowdown']:.3f}")
        + f"\n\nTCMA1 removes {removed['memcached']} of the kernel's checked accesses "
        f"in memcached, and {removed['futex']} in futex."
    )


def servers() -> str:
    points = read("servers")
    return table(
        ["Server", "Slowdown", "Requests a second", "p99 latency", "Cycles in the kernel"],
        (
            [
                row["server"],
                with_silicon(row),
                f"{row['requests_per_second']:,.0f}",
                f"{row['latency_p99_us']:.0f} µs",
                f"{row['cycles_in_kernel'] / row['cycles'] / _SERVER_CORES:.0%}",
            ]
            for row in points.to_dict("records")
        ),
    )


def best_design() -> str:
    designs = read("best-design").groupby("design", sort=False)["slowdown"]
    return table(
        ["Design", "Geometric mean", "Worst", "Workloads within 5%"],
        (
            [
                design,
                ratio(geometric_mean(slowdowns)),
                ratio(slowdowns.max()),
                f"{(slowdowns <= 1.05).sum()} of {len(slowdowns)}",
            ]
            for design, slowdowns in designs
        ),
    )


def design_search() -> str:
    designs = pd.read_csv(STUDIES / "results" / "design-search-front.csv").sort_values("slowdown")
    best_of_each = ~designs.duplicated("tagstore")
    return table(
        ["Store", "Tag cache, KiB", "MSHRs a channel", "Slowdown", "On the front"],
        (
            [
                *(row["tagstore"], row["tag_cache_kib"], row["tagstore.misses_per_channel"]),
                *(ratio(row["slowdown"]), "yes" if row["on_front"] else ""),
            ]
            for row in designs[designs["on_front"] | best_of_each].to_dict("records")
        ),
    )


def real_programs() -> str:
    points = read("real-programs")
    whole = points[~points["program"].str.endswith(" slice")]
    return grid(whole, {"mte": "Mode", "program": "Program"}, "core", with_silicon)


def stand_ins() -> str:
    points = read("stand-ins").dropna(subset="published_slowdown")
    error, free = (
        percent(100 * (slowdowns / points["published_slowdown"] - 1).abs().mean())
        for slowdowns in (points["slowdown"], 1)
    )
    return (
        grid(points, {"mte": "Mode", "program": "Program"}, "core", with_silicon)
        + f"\n\nOver these {len(points)} points the stand-ins are {error} from SPEC's slowdowns on "
        f"average, against {free} for assuming that MTE is free."
    )


def apple_m5() -> str:
    points = read("apple-m5").dropna(subset="published_slowdown")
    ours, theirs = points["slowdown"], points["published_slowdown"]
    names = points["program"] + " (" + points["published_source"].str.partition(",")[0] + ")"
    rows = [*zip(names, map(ratio, ours), map(ratio, theirs), strict=True)]
    rows.append(("Geometric mean", ratio(geometric_mean(ours)), ratio(geometric_mean(theirs))))
    return table(["Stand-in (for)", "apple-m5, uncalibrated", "M5, silicon"], rows)


def real_program_slices() -> str:
    points = read("real-programs")
    return grid(points[points["program"].str.endswith(" slice")], {"core": "Core"}, "program")
