"""The discriminating suite: its questions, their recorded predictions, and what is printed."""

import pytest

from mtesim import cli
from mtesim.measure import answers, plan, predictions, record, rivals
from mtesim.measure.predictions import Case, Predictions
from mtesim.spec import machines
from mtesim.util.errors import UsageError
from mtesim.util.paths import HARDWARE
from mtesim.validation import measurements

QUESTIONS = rivals.questions()
CASES = {Case.of(q, e, h) for q in QUESTIONS for e in q.experiments for h in q.hypotheses}
WALKS = ("random-read", "random-write", "random-link", "store-to-load")
each_question = pytest.mark.parametrize(
    "question", QUESTIONS, ids=lambda question: f"{question.machine} {question.text}"
)


def suite(only=(), words=(), modes=()):
    return plan.suite(rivals.SUITE, only, words, None, modes)


def test_the_recording_has_every_case_and_no_other():
    assert predictions.read().slowdowns.keys() == CASES


@each_question
def test_the_predictions_differ(question):
    assert predictions.read().too_close(question) == []


def test_two_hypotheses_that_no_experiment_separates_are_found():
    question = next(question for question in QUESTIONS if len(question.hypotheses) == 3)
    last = question.hypotheses[-1].words
    alike = Predictions({case: 2 if case.overrides == last else 1 for case in CASES}, {})
    [found] = alike.too_close(question)
    assert all(hypothesis.claim in found for hypothesis in question.hypotheses[:2])


@each_question
def test_the_bundled_machine_comes_first_and_each_rival_changes_it(question):
    machine = machines.load(question.machine)
    bundled, *others = question.hypotheses
    assert question.mode in machine.modes
    assert (bundled.overrides, len(others) in (1, 2)) == ({}, True)
    for rival in others:
        changed = machine.override(rival.overrides)
        assert all(changed[key] != machine[key] for key in rival.overrides)


def test_no_experiment_has_a_silicon_figure_or_is_sealed():
    table = measurements.read(sorted(HARDWARE.glob("*.csv")))
    known = set(zip(table["workload"], table["params"], strict=True))
    assert not known & {(case.workload, case.params) for case in CASES}
    for experiment in suite():
        name, params = experiment.workload.name, experiment.params
        if name in WALKS or (name == "pointer-chase" and params["form"] == "words"):
            assert params["size"] not in ("32KiB", "512KiB", "2MiB", "8MiB")
        if name == "array-list" and params["size"] == "1KiB":
            assert params["stride"] not in ("2", "8", "32", "128", "512")


def test_the_suite_takes_the_options_of_the_others():
    planned = {
        (e.workload.name, measurements.canonical_params(*e.key[:2]), mode)
        for e in suite()
        for mode in e.modes
    }
    assert planned == {(case.workload, case.params, case.mte) for case in CASES}
    only = suite(["tag-traffic"], ["ops=7"], ["async"])
    assert {(e.workload.name, e.ops, e.modes) for e in only} == {("tag-traffic", 7, ("async",))}
    with pytest.raises(UsageError, match="the discriminating suite has no gemm"):
        suite(["gemm"])


@pytest.mark.parametrize(
    ("text", "message"), [('{"format": 2}', "format 2 is not"), ("[", "predict_rivals.py")]
)
def test_an_unreadable_recording_is_refused(tmp_path, monkeypatch, text, message):
    monkeypatch.setattr(predictions, "FILE", tmp_path / "rivals.json")
    predictions.FILE.write_text(text)
    with pytest.raises(UsageError, match=message):
        predictions.read()


def test_silicon_is_shown_beside_the_questions_of_its_own_core(tmp_path, capsys):
    [question] = (question for question in QUESTIONS if question.machine == "pixel8-a510")
    [experiment] = question.experiments
    shared = {**experiment._asdict(), "metric": "ns_per_op", "engine": "native", "compiler": "gcc"}
    times = [("mine", "off", "2"), ("mine", question.mode, "7")]
    times += [("other", "off", "2"), ("other", question.mode, "9")]
    with record.opened(tmp_path / "h.csv") as file:
        file.append([shared | {"machine": m, "mte": mode, "value": ns} for m, mode, ns in times])
        answers.show(predictions.read(), file, "mine", question.machine, [])
    printed = " ".join(capsys.readouterr().out.split())
    assert "mine 3.50x silicon" in printed
    assert {q.text for q in QUESTIONS if q.text in printed} == {question.text}
    slowdowns = predictions.read().of(question, experiment)
    for hypothesis, slowdown in zip(question.hypotheses, slowdowns, strict=True):
        assert f"{hypothesis.claim} {slowdown:.2f}x simulated" in printed


def test_an_emulator_gets_every_question_and_is_not_called_silicon(bench, phone):
    words = ["--adb", "pixel", "--suite", rivals.SUITE, "--workload", "forwarding-probe"]
    arguments = bench.arguments(*words, "--repeats", "1", "ops=5000")
    assert cli.main(arguments) == 0
    printed = bench.capfd.readouterr().out
    assert bench.measured() == {("forwarding-probe", "off"), ("forwarding-probe", "sync")}
    for question in QUESTIONS:
        assert (question.text in printed) == (question.experiments[0].workload in words)
    assert "emulated" in printed
    assert "silicon" not in printed
    assert "not measured" in printed  # The device has no asymm mode.

    runs = bench.log.read_text().count("forwarding-probe")
    assert cli.main(arguments) == 0
    assert bench.capfd.readouterr().out == printed
    assert bench.log.read_text().count("forwarding-probe") == runs
