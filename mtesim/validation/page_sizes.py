"""Telling the user of measurements made with other pages than those that the model simulates."""

import pandas as pd

from mtesim.util.errors import say

SIMULATED_KIB = 4


def warn(machine: str, page_kib: float, huge_pages: str) -> None:
    """Warn unless these pages are the model's. A size that is not known is NaN."""
    differences = []
    if not pd.isna(page_kib) and page_kib != SIMULATED_KIB:
        differences.append(f"{page_kib:g} KiB pages")
    # Under "madvise" a program has to ask for huge pages, and no workload does.
    if huge_pages == "always":
        differences.append("transparent huge pages always on")
    if differences:
        say(
            f"mtesim: warning: {machine} is measured with {' and '.join(differences)}, but the "
            f"model simulates {SIMULATED_KIB} KiB pages; expect TLB misses, page faults and "
            "prefetching to differ"
        )


def warn_of_rows(table: pd.DataFrame) -> None:
    """Warn once for each machine and setting in a table of measurements."""
    known = table["page_kib"].notna() | (table["huge_pages"] != "")
    settings = table.loc[known, ["machine", "page_kib", "huge_pages"]].drop_duplicates()
    for machine, page_kib, huge_pages in settings.itertuples(index=False):
        warn(machine, page_kib, huge_pages)
