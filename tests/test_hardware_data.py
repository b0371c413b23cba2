"""The bundled silicon figures are complete, credited and split soundly."""

import pytest

from mtesim import workloads
from mtesim.paths import HARDWARE
from mtesim.validation import measurements
from mtesim.validation.scoring import CLIFF

EXPERIMENT = ["machine", "workload", "params"]


@pytest.fixture(scope="module")
def table():
    return measurements.read(sorted(HARDWARE.glob("*.csv")))


def test_every_row_can_be_run_by_a_workload(table):
    for row in table.itertuples():
        workload = workloads.load(row.workload)
        assert set(workload.parse(row.params.split())) == {p.name for p in workload.parameters}


def test_every_row_has_a_clock_a_spread_and_a_credited_source(table):
    assert not table[["ghz", "spread_low", "spread_high"]].isna().any(axis=None)
    readme = (HARDWARE / "README.md").read_text()
    assert [source for source in set(table.source) if f"`{source}`" not in readme] == []


def test_every_experiment_has_one_baseline_and_some_slowdowns(table):
    assert not table.duplicated([*EXPERIMENT, "source", "mte"]).any()
    assert ((table.mte == "off") == (table.metric != "slowdown")).all()
    for _, rows in table.groupby([*EXPERIMENT, "source", "ghz", "suite"]):
        assert {"off", "sync"} <= set(rows.mte)


def test_suspect_rows_and_no_others_give_a_reason(table):
    assert ((table.role == "suspect") == (table.reason != "")).all()


def test_no_experiment_is_both_fitted_and_held_out(table):
    scored = table[table.role != "suspect"]
    assert scored.groupby(["workload", "params"]).role.nunique().max() == 1


def test_about_a_third_is_held_out_with_some_of_each_workloads_cliff(table):
    slowdowns = table[table.metric == "slowdown"]
    assert 0.3 <= (slowdowns.role == "holdout").mean() <= 0.4
    cliffs = slowdowns[slowdowns.value >= CLIFF]
    assert set(cliffs[cliffs.role == "holdout"].workload) == set(cliffs.workload)


def test_ampereone_has_no_async_rows(table):
    assert set(table[table.machine == "ampereone"].mte) == {"off", "sync"}


def test_the_x3_store_loop_takes_the_longer_of_the_check_and_the_adds(table):
    loop = table[(table.machine == "pixel8-x3") & (table.workload == "store-loop")]
    for adds in (0, 1, 2, 4, 8, 16):
        baseline, slowdown = loop[loop.params == f"adds={adds} page=tagged"].value
        assert baseline * slowdown == pytest.approx(max(7.3, adds), rel=0.05)
