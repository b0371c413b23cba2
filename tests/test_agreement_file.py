"""How the engines' comparison is judged and stored, and whether its recording is current."""

import pytest

from mtesim.batch import Batch, jobs
from mtesim.engines import selection
from mtesim.setup import toolchain
from mtesim.util.errors import UsageError
from mtesim.validation import agreement, report
from mtesim.validation.agreement import Agreement, Case, Reading, Row

# Serialised checks, check slots, lost forwarding, and each tag store's DRAM traffic.
SAMPLE = (
    ("pixel8-x3", "sequestered", "store-loop", "adds=0"),
    ("pixel8-a715", "sequestered", "random-write", "size=2MiB"),
    ("ampereone", "ecc", "store-to-load", "size=32KiB"),
    ("pixel8-x3", "sequestered", "tag-traffic", ""),
    ("pixel8-x3", "ecc", "tag-traffic", ""),
)


def row(slowdown=2.0, transactions=(1000, 0, 0, 0), machine="m"):
    gem5 = Reading(10, 2.0, [1000, 0, 30, 0])
    return Row(
        Case("w", "", machine, "ecc", "sync"),
        20000,
        gem5,
        Reading(10, slowdown, list(transactions)),
    )


@pytest.mark.parametrize(
    ("found", "agrees"),
    [
        (row(2.29), True),
        (row(2.31), False),
        (row(1.69), False),
        (row(transactions=(1099, 39, 0, 0)), True),
        (row(transactions=(899, 0, 0, 0)), False),
        (row(transactions=(1000, 40, 0, 0)), False),
    ],
)
def test_a_point_agrees_within_the_tolerances(found, agrees):
    assert found.agrees == agrees


def test_it_survives_its_file_and_names_stay_text(tmp_path):
    found = Agreement([row(), row(3, machine="<b>")], {"gem5": "24"})
    found.write(tmp_path / "engines.json")
    assert agreement.read(tmp_path / "engines.json") == found
    report.write_engines_html(tmp_path / "page.html", found)
    page = (tmp_path / "page.html").read_text()
    assert "agree on 1 of 2 points" in page
    assert "<b>" not in page


def test_the_suite_of_workloads_has_its_own_tolerances(tmp_path):
    rows = [row(2.19, transactions=(1, 900, 0, 0)), row(2.21)]
    Agreement(rows, {}, agreement.FOR_EVERY_WORKLOAD).write(tmp_path / "engines.json")
    assert agreement.read(tmp_path / "engines.json").apart() == rows[1:]


@pytest.mark.parametrize(
    ("text", "message"),
    [('{"format": 2}', "has format 2"), ("[]", "not a comparison"), ("", "not a comparison")],
)
def test_another_file_is_refused(tmp_path, text, message):
    (tmp_path / "engines.json").write_text(text)
    with pytest.raises(UsageError, match=message):
        agreement.read(tmp_path / "engines.json")


def test_the_recorded_comparison_has_every_case_and_agrees_on_each():
    rows = agreement.read(agreement.RECORDED).rows
    assert [found.case for found in rows if found.agrees] == sorted(agreement.cases())


def test_a_sample_of_the_recording_is_what_the_quick_engine_gives_now(tmp_path):
    """After a change to the model, `mtesim crosscheck` makes the recording again."""
    recorded = agreement.read(agreement.RECORDED)
    if recorded.versions["gcc"] != toolchain.gcc_version():
        pytest.skip(f"the recording is of workloads built by GCC {recorded.versions['gcc']}")
    rows = [
        found
        for found in recorded.rows
        if (found.case.machine, found.case.tagstore, found.case.workload, found.case.params)
        in SAMPLE
    ]
    assert len(rows) >= 2 * len(SAMPLE)
    runs = {found.case.name: found.case.run() for found in rows}
    results = dict(Batch(selection.ready("quick"), runs, tmp_path, jobs.cores()))
    for found in rows:
        now, then = agreement.reading(found.case, results), found.quick
        assert now.cycles_per_op == pytest.approx(then.cycles_per_op, rel=0.01), found.case
        assert now.transactions == pytest.approx(then.transactions, rel=0.01, abs=8), found.case


def test_every_defence_is_checked_on_both_kinds_of_core_against_no_protection():
    cases = sorted(set(agreement.every_workload()))
    assert {case.run().machine()["core.in_order"] for case in cases} == {False, True}
    assert {case.baseline for case in cases} < set(cases)
    locked = next(case for case in cases if case.params == "scheme=return-lock")
    assert (locked.baseline.params, locked.baseline.mte) == ("scheme=unprotected", "off")
