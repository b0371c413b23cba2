"""Printing each hypothesis's prediction beside the slowdown that a device gave."""

import unicodedata
from collections.abc import Collection

from mtesim.measure import rivals
from mtesim.measure.predictions import Predictions
from mtesim.measure.record import Record
from mtesim.report import tables
from mtesim.spec.workloads import COMPILERS
from mtesim.validation import measurements, points
from mtesim.validation.points import Point


def show(
    predicted: Predictions, record: Record, label: str, core_machine: str, only: Collection[str]
) -> None:
    """Print the questions about `core_machine`, or every question if it has none.

    `label` is the device's name in the record. Unless `only` is empty, it lists the workloads.
    """
    questions = rivals.questions()
    own = [question for question in questions if question.machine == core_machine]
    measured = _measured(record, label)
    console = tables.console()
    if not own:
        console.print(
            f"No question is about {core_machine}: these predictions are for other cores.\n"
        )
    shown = [
        (question, experiment)
        for question in own or questions
        for experiment in question.experiments
        if not only or experiment.workload in only
    ]
    if not shown:
        console.print(f"No question about {core_machine} uses {' or '.join(only)}.")
    for question, experiment in shown:
        point = measured.get((experiment.workload, experiment.params, question.mode))
        slowdowns = predicted.of(question, experiment)
        rows = [
            [hypothesis.claim, f"{slowdown:.2f}x", "simulated"]
            for hypothesis, slowdown in zip(question.hypotheses, slowdowns, strict=True)
        ]
        console.print(f"{question.machine} at {predicted.ghz[question.machine]:g} GHz: ", end="")
        console.print(question.text)
        heading = f"{experiment.workload} {experiment.params} mte={question.mode}"
        tables.show([heading, "Slowdown", "Source"], [*rows, [label, *_cells(point)]])


def _measured(record: Record, label: str) -> dict[tuple[str, str, str], Point]:
    """The device's slowdowns, by workload, params and mode, for the build that was simulated."""
    if not record.rows:
        return {}
    table = measurements.read([record.path])
    ours = table["machine"] == unicodedata.normalize("NFKC", label).lower()
    return {
        (point.experiment.workload, point.experiment.params, point.mte): point
        for point in points.reduce(table[ours & (table["compiler"] == COMPILERS[0])])
        if point.metric == "slowdown"
    }


def _cells(point: Point | None) -> list[str]:
    if point is None:
        return ["", f"not measured in this mode with {COMPILERS[0]}'s build"]
    if not point.is_silicon:
        return [f"{point.value:.2f}x", "emulated, so it is no evidence"]
    clock = f" at {point.ghz:g} GHz" if point.ghz else ""
    return [f"{point.value:.2f}x", f"silicon{clock}, from {point.low:.2f}x to {point.high:.2f}x"]
