"""The tables of docs/defences.md, from the studies `defences` and `heaps`."""

from result_tables.markdown import ratio, table
from result_tables.sweep_results import grid, read, with_gem5, with_silicon


def costs(workload: str) -> str:
    """Each scheme of one defence, on every core."""
    points = read("defences")
    points = points[points["workload"].str.split().str[0] == workload]
    if points.empty:
        raise LookupError(f"the study `defences` has no workload {workload}")
    parameters = points["workload"].str.removeprefix(workload).str.replace("kernel=", "")
    points = points.assign(case=parameters.str.strip().replace("", "default"))
    return grid(points, {"case": "Case", "scheme": "`scheme`"}, "core", with_silicon)


def tracers() -> str:
    points = read("tracers")
    points = points.assign(case=points["workload"].str.extract(r"kernel=(\w+)")[0])
    return grid(points, {"case": "Case", "core": "Core"}, "scheme", with_silicon)


def in_gem5() -> str:
    points = read("defences").dropna(subset="gem5_slowdown")
    return grid(points, {"workload": "Workload", "scheme": "`scheme`"}, "core")


def heaps() -> str:
    """Time on two cores. Memory and instructions are the X3's, over the unprotected heap's."""
    points = read("heaps")
    plain = read("heaps", "baseline").query("core == 'X3'").set_index("program")["instructions"]
    a715 = {
        (row["program"], row["heap"]): with_gem5(row)
        for row in points.query("core == 'A715'").to_dict("records")
    }
    return table(
        ["Program", "`heap`", "Time, X3", "Time, A715", "Memory", "Instructions"],
        (
            [
                program,
                row["heap"],
                with_gem5(row),
                a715.get((program, row["heap"]), ""),
                ratio(row["memory_ratio"]),
                ratio(row["instructions"] / plain[row["program"]]),
            ]
            for program, rows in points.query("core == 'X3'").groupby("program", sort=False)
            for row in rows.to_dict("records")
        ),
    )
