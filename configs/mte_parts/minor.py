"""gem5's Minor parameters for an in-order machine."""

from typing import Any

from m5 import objects

from mte_parts import core
from mtesim.spec.machines import Machine

# Wider than issue, to make up for the cycle that fetch loses at each taken branch.
_FRONT_END_WIDTH = 8
# The least time that Minor takes from one taken branch to the next.
_TAKEN_BRANCH_CYCLES = 2
# With Minor's other stages, these make a misprediction cost what it does on the other cores.
_DECODE_CYCLES = 4


def _classes(names: list[str]) -> Any:
    return objects.MinorOpClassSet(opClasses=[objects.MinorOpClass(opClass=n) for n in names])


def _unit(pipe: Any) -> Any:
    """Each is one stage deep. gem5-ext/compat/minor_stages.cc applies the latencies."""
    timed: dict[tuple[str, int], list[str]] = {}
    for op in pipe.opList:
        if "Mem" not in str(op.opClass) and int(op.opLat) > 1:
            kind = "extraAssumedLat" if op.pipelined else "extraCommitLat"
            timed.setdefault((kind, int(op.opLat) - 1), []).append(str(op.opClass))
    return objects.MinorFU(
        opClasses=_classes([str(op.opClass) for op in pipe.opList]),
        timings=[
            objects.MinorFUTiming(
                opClasses=_classes(names), srcRegsRelativeLats=[], **{kind: cycles}
            )
            for (kind, cycles), names in timed.items()
        ],
    )


def parameters(machine: Machine) -> dict[str, Any]:
    """Arguments for an MteMinorCPU, which takes its widths and its window from the machine."""
    count = machine.count
    decode_cycles = count("core.front_end_cycles") + _DECODE_CYCLES
    pipes = core.functional_units(machine)
    return {
        "threadPolicy": "SingleThreaded",
        "fetch1FetchLimit": 3,
        "fetch2InputBufferSize": 4,
        "fetch1ToFetch2BackwardDelay": max(
            count("core.taken_branch_cycles") - _TAKEN_BRANCH_CYCLES, 0
        ),
        "decodeInputWidth": _FRONT_END_WIDTH,
        "executeInputWidth": _FRONT_END_WIDTH,
        "decodeToExecuteForwardDelay": decode_cycles,
        "executeInputBufferSize": decode_cycles + 2,
        # The core issues and writes by ones, as many times a cycle as the machine can.
        "executeIssueLimit": 1,
        "executeLSQMaxStoreBufferStoresPerCycle": 1,
        "executeAllowEarlyMemoryIssue": False,
        "executeLSQStoreBufferSize": count("core.store_queue"),
        # Any access may be split in two.
        "executeMaxAccessesInMemory": 2 * (count("core.load_queue") + count("core.store_queue")),
        "executeFuncUnits": objects.MinorFUPool(
            funcUnits=[_unit(pipe) for pipe in pipes for _ in range(int(pipe.count))]
        ),
        "branchPred": core.branch_predictor(),
    }
