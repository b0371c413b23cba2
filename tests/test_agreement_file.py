"""How the engines' comparison is judged and stored."""

import pytest

from mtesim.util.errors import UsageError
from mtesim.validation import agreement, report
from mtesim.validation.agreement import Agreement, Case, Reading, Row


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


@pytest.mark.parametrize(
    ("text", "message"),
    [('{"format": 2}', "has format 2"), ("[]", "not a comparison"), ("", "not a comparison")],
)
def test_another_file_is_refused(tmp_path, text, message):
    (tmp_path / "engines.json").write_text(text)
    with pytest.raises(UsageError, match=message):
        agreement.read(tmp_path / "engines.json")


def test_the_recorded_comparison_agrees_everywhere():
    assert all(found.agrees for found in agreement.read(agreement.RECORDED).rows)
