"""The rows of a summary that only a run under a kernel has.

gem5's embedded Python imports this module, so it uses the standard library only.
"""

from collections import Counter

from mtesim.engines.results import System

_MOST_PROCESSES = 5
_LEAST_SHARE = 0.005


def rows(system: System, cycles: int) -> list[tuple[str, str]]:
    available = cycles * system.cpus
    found = []
    for name, in_kernel in (("user mode", False), ("kernel", True)):
        total = system.total(in_kernel=in_kernel)
        counts = f"{total['instructions']:,} instructions, {total['checked']:,} checked accesses"
        found.append((name, f"{total['cycles'] / available:.0%} of the CPUs' time, {counts}"))

    by_process: Counter[str] = Counter()
    for share in system.shares:
        name = "".join(letter if letter.isprintable() else "?" for letter in share.process)
        by_process[name] += share.cycles
    busiest = [*by_process.most_common(_MOST_PROCESSES), ("idle", available - by_process.total())]
    shown = (f"{name} {n / available:.0%}" for name, n in busiest if n >= _LEAST_SHARE * available)
    found.append(("processes", ", ".join(shown)))
    if system.cpus > 1 and system.most_skew_cycles:
        skew = f"{system.mean_skew_cycles:,} cycles on average, {system.most_skew_cycles:,} at most"
        found.append((f"skew of {system.cpus} CPUs", skew))

    metrics = system.metrics
    if "requests_per_second" in metrics:
        latencies = ", ".join(
            f"{name.split('_')[1]} {value:,.1f}"
            for name, value in metrics.items()
            if name.startswith("latency_")
        )
        found.append(("requests", f"{metrics['requests_per_second']:,.0f} a simulated second"))
        found.append(("latency", f"{latencies} microseconds"))
    if "heap_tagged_percent" in metrics:
        heap = f"{metrics['heap_kib']:,.0f} KiB, {metrics['heap_tagged_percent']:.0f}% tagged"
        found.append(("server's heap", heap))
    return found
