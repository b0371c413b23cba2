"""Refusing a run whose options do not go together, or that its machine cannot make."""

from typing import TYPE_CHECKING

from mtesim.spec.machine_keys import PROPOSALS
from mtesim.spec.machines import Machine
from mtesim.util.errors import UsageError

if TYPE_CHECKING:
    from mtesim.spec.runs import Run

_USUAL_MOST_CORES = 64
"""Any machine may be given this many cores, whatever its `core.count`."""


def check_rate_run(run: "Run") -> None:
    for each in (run, *run.mix):
        if each.kernel:
            raise UsageError(
                "--copies and --mix cannot go with a booted kernel; "
                "give --cpus, and a script that starts the processes"
            )
        if each.cpus > 1:
            raise UsageError(
                "with --copies or --mix, each process has one CPU, for all its threads"
            )
    if run.profile:
        raise UsageError("--profile and --explain are for one process, not --copies or --mix")


def check_against(run: "Run", machine: Machine) -> None:
    lacks_values = run.sample_error or run.kernel or run.is_rate
    if machine["tagstore.kind"] == "hierarchical" and lacks_values:
        raise UsageError(
            "the hierarchical tag store reads tags' values, which a run does not keep "
            "with --sample or --kernel, nor with --copies or --mix"
        )
    if run.kernel and (proposed := [key for key in PROPOSALS if machine[key]]):
        raise UsageError(f"Linux knows nothing of {proposed[0]}, so it cannot go with --kernel")
    if run.kernel and run.cores > _USUAL_MOST_CORES:
        raise UsageError(f"a booted kernel can have {_USUAL_MOST_CORES} CPUs, not {run.cores}")
    if run.cores > max(machine.count("core.count"), _USUAL_MOST_CORES):
        raise UsageError(
            f"this run needs {run.cores} cores, and {machine.name} has "
            f"{machine['core.count']}; to go past {_USUAL_MOST_CORES}, --set core.count"
        )
    for mode in (each.mte for each in (run, *run.mix) if each.mte != "off"):
        if mode not in machine.modes:
            raise UsageError(
                f"{machine.name} has no {mode} mode; "
                f"it has {', '.join(machine.modes)} and off (see the key mte.modes)"
            )
        if not machine["tagstore.platform_mte"]:
            raise UsageError("with tagstore.platform_mte=false, the only mode is --mte off")
