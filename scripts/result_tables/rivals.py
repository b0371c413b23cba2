"""What the rival hypotheses predict for the discriminating suite."""

from mtesim.measure import predictions, rivals
from result_tables.markdown import CORES, ratio, table


def predicted() -> str:
    recorded = predictions.read()
    rows = []
    for question in rivals.questions():
        for experiment in question.experiments:
            slowdowns = recorded.of(question, experiment)
            claims = [
                f"{hypothesis.claim}: {ratio(slowdown)}x"
                for hypothesis, slowdown in zip(question.hypotheses, slowdowns, strict=True)
            ]
            command = f"`{experiment.workload} {experiment.params}`"
            core = CORES[question.machine]
            rows.append(
                [question.text, core, command, question.mode, claims[0], ". ".join(claims[1:])]
            )
    return table(["Question", "Core", "Experiment", "Mode", "The bundled machine", "Rivals"], rows)
