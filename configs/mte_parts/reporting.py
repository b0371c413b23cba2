"""The result of a system that has stopped."""

from typing import Any, NamedTuple

import _m5.core

from mtesim.engines import guest_record
from mtesim.engines.gem5 import launch
from mtesim.engines.results import Ending, Region, Result
from mtesim.spec.runs import Run
from mtesim.util.version import __version__


class Usage(NamedTuple):
    """What a process's kernel knows of it."""

    pages_tagged: int
    peak_pages: int
    record: list[str]


def result_of(run: Run, system: Any, status: int, ending: Ending, regions: list[Region]) -> Result:
    kernel = system.workload
    usage = Usage(kernel.pagesTagged(), kernel.peakPages(), kernel.record())
    return result_with(run, usage, status, ending, regions)


def result_with(
    run: Run, usage: Usage, status: int, ending: Ending, regions: list[Region]
) -> Result:
    result = Result(
        engine=launch.ENGINE,
        machine=run.machine().to_json(),
        mte=run.mte,
        exit=status,
        ending=ending,
        regions=regions,
        versions={"mtesim": __version__, "gem5": _m5.core.gem5Version},
        command=run.command(launch.ENGINE),
        options=run.arguments(),
        workload=run.workload,
        parameters=run.parameters(),
        pages_tagged=usage.pages_tagged,
        peak_pages=usage.peak_pages,
    )
    return guest_record.add(result, usage.record)
