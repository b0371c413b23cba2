"""The tables of docs/proposals.md."""

from result_tables.markdown import ratio, table
from result_tables.sweep_results import Row, grid, read


def tracer() -> str:
    points = read("proposals").query("workload.str.startswith('tracer') and case != 'unprotected'")
    cores = list(points["core"].unique())
    slowdowns = points.pivot(index="case", columns="core", values="slowdown")
    return table(
        ["Tracing by", *cores, "Accesses a report", "Accesses with a PC", "Delay"],
        (
            [row["case"], *(ratio(slowdowns[core][row["case"]]) for core in cores), *_reports(row)]
            for row in points.query("core == 'A715'").to_dict("records")
        ),
    )


def _reports(row: Row) -> list[str]:
    accesses = row["sync_tag_faults"] + row["async_tag_faults"]
    reports = row["sync_tag_faults"] + row["async_reports"]
    named = row["sync_tag_faults"] + row["async_reports_with_pc"]
    return [
        f"{accesses / reports:,.0f}",
        f"{100 * named / accesses:.3g}%",
        f"{row['async_report_ns'] / reports:,.0f} ns",
    ]


def buflock() -> str:
    points = read("proposals").query("workload.str.startswith('buflock')")
    down = {"workload": "Workload", "case": "Protection"}
    return grid(points, down, "core", lambda row: f"{row['slowdown']:.4f}")
