"""The recording of the slowdown that each rival hypothesis predicts."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from mtesim.measure.rivals import Hypothesis, Question
from mtesim.util import atomic
from mtesim.util.errors import UsageError
from mtesim.util.paths import SIMULATED
from mtesim.validation.experiments import Experiment

FORMAT = 1
FILE = SIMULATED / "rivals.json"
MIN_RATIO = 1.15
"""Two predictions that are closer than this do not tell their hypotheses apart."""
_REMEDY = "validation/predict_rivals.py records it afresh"


class Case(NamedTuple):
    """One experiment under one hypothesis."""

    machine: str
    workload: str
    params: str
    mte: str
    overrides: str

    @classmethod
    def of(cls, question: Question, experiment: Experiment, hypothesis: Hypothesis) -> "Case":
        return cls(*experiment, question.mode, hypothesis.words)


@dataclass(frozen=True)
class Predictions:
    slowdowns: Mapping[Case, float]
    ghz: Mapping[str, float]
    """The clock at which each machine was simulated."""

    def of(self, question: Question, experiment: Experiment) -> list[float]:
        """A slowdown for each of the question's hypotheses, in order."""
        try:
            return [self.slowdowns[Case.of(question, experiment, h)] for h in question.hypotheses]
        except KeyError:
            raise UsageError(f"{FILE} lacks a prediction for {experiment}; {_REMEDY}") from None

    def too_close(self, question: Question) -> list[str]:
        """The experiments that separate no hypotheses, and the hypotheses that none separates."""
        rows = {experiment: self.of(question, experiment) for experiment in question.experiments}
        found = [str(each) for each, row in rows.items() if not _apart(min(row), max(row))]
        for i, second in enumerate(question.hypotheses):
            for j, first in enumerate(question.hypotheses[:i]):
                if not any(_apart(row[i], row[j]) for row in rows.values()):
                    found.append(f"{question.machine}: {first.claim!r} and {second.claim!r}")
        return found


def read() -> Predictions:
    try:
        document = json.loads(FILE.read_text(encoding="utf-8"))
        if (found := document["format"]) != FORMAT:
            raise UsageError(f"{FILE}: format {found!r} is not one that this mtesim reads")
        slowdowns = {
            Case(*(row[name] for name in Case._fields)): float(row["slowdown"])
            for row in document["predictions"]
        }
        return Predictions(slowdowns, document["ghz"])
    except (OSError, ValueError, KeyError, TypeError):
        raise UsageError(f"{FILE} is missing or damaged; {_REMEDY}") from None


def write(predictions: Predictions, engine: str, versions: Mapping[str, str]) -> None:
    document = {
        "format": FORMAT,
        "engine": engine,
        "versions": versions,
        "ghz": predictions.ghz,
        "predictions": [
            {**case._asdict(), "slowdown": slowdown}
            for case, slowdown in predictions.slowdowns.items()
        ],
    }
    atomic.write_text(FILE, json.dumps(document, indent=1) + "\n")


def _apart(one: float, other: float) -> bool:
    return max(one, other) >= MIN_RATIO * min(one, other)
