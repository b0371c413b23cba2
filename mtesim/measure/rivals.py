"""The open questions of validation/rivals.toml, each with its rival hypotheses and experiments."""

from collections.abc import Mapping
from dataclasses import dataclass

from mtesim.spec.machine_keys import as_text
from mtesim.util import toml_files
from mtesim.util.paths import ROOT
from mtesim.validation.experiments import Experiment, canonical_params

FORMAT = 1
FILE = ROOT / "validation" / "rivals.toml"
SUITE = "discriminating"


@dataclass(frozen=True)
class Hypothesis:
    claim: str
    overrides: Mapping[str, str]
    """The machine keys that differ from the bundled machine's."""

    @property
    def words(self) -> str:
        return " ".join(f"{key}={value}" for key, value in sorted(self.overrides.items()))


@dataclass(frozen=True)
class Question:
    text: str
    machine: str
    mode: str
    experiments: tuple[Experiment, ...]
    hypotheses: tuple[Hypothesis, ...]
    """The first is the bundled machine."""


def questions() -> list[Question]:
    """A question that is asked of several machines appears once for each."""
    return [
        Question(
            entry["text"],
            machine,
            entry["mode"],
            tuple(_experiment(machine, command) for command in commands),
            tuple(
                Hypothesis(each["claim"], {k: as_text(v) for k, v in each.get("set", {}).items()})
                for each in entry["hypotheses"]
            ),
        )
        for entry in toml_files.read(FILE, "list of questions", FORMAT)["question"]
        for machine, commands in entry["experiments"].items()
    ]


def _experiment(machine: str, command: str) -> Experiment:
    workload, _, params = command.partition(" ")
    return Experiment(machine, workload, canonical_params(workload, params))
