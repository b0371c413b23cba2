#!/usr/bin/env python3
"""Simulate each hypothesis of rivals.toml in the quick engine, and record what it predicts.

The exit status is 1 if some predictions are too close to tell their hypotheses apart.
Afterwards, `scripts/refresh_tables.py docs/measuring.md` brings the manual up to date.
"""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from mtesim.batch import Batch
from mtesim.cli import batches
from mtesim.engines import selection
from mtesim.measure import predictions, rivals
from mtesim.measure.predictions import Case, Predictions
from mtesim.spec import machines
from mtesim.spec.runs import Run
from mtesim.util.arguments import Parser
from mtesim.util.errors import report_errors, say


def name_of(case: Case, mode: str) -> str:
    return " ".join(filter(None, case._replace(mte=mode)))


def predict(args: argparse.Namespace) -> int:
    questions = rivals.questions()
    cases = {
        Case.of(question, experiment, hypothesis): Run(
            experiment.workload,
            tuple(experiment.params.split()),
            question.machine,
            dict(hypothesis.overrides),
        )
        for question in questions
        for experiment in question.experiments
        for hypothesis in question.hypotheses
    }
    # A hypothesis may change the time without MTE too, so each has its own baseline.
    runs = {
        name_of(case, mode): replace(run, mte=mode)
        for case, run in cases.items()
        for mode in ("off", case.mte)
    }
    engine = selection.ready("quick", list(runs.values()))
    batch = Batch(engine, runs, args.out, args.jobs, terse=True, rerun=True)
    results = dict(batch)
    batch.raise_failures()

    def slowdown(case: Case) -> float:
        checked, baseline = (results[name_of(case, mode)].cycles for mode in (case.mte, "off"))
        return round(checked / baseline, 4)

    predicted = Predictions(
        {case: slowdown(case) for case in cases},
        {q.machine: machines.load(q.machine).number("core.ghz") for q in questions},
    )
    predictions.write(predicted, engine.name, next(iter(results.values())).versions)
    say(f"mtesim: wrote {len(cases)} predictions to {predictions.FILE}")
    too_close = [line for question in questions for line in predicted.too_close(question)]
    for line in too_close:
        say(f"mtesim: predictions differ by under {predictions.MIN_RATIO - 1:.0%}: {line}")
    return 1 if too_close else 0


def main() -> int:
    parser = Parser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("out/rivals"), help="for the runs")
    batches.add_jobs(parser)
    return report_errors(lambda: predict(parser.parse(sys.argv[1:])))


if __name__ == "__main__":
    sys.exit(main())
