"""The proposed changes to MTE, each by what a program sees, and by what it buys a defence."""

import pytest
from workload_cases import built

from mtesim.spec import settings
from mtesim.spec.machine_keys import PROPOSALS
from mtesim.util.errors import UsageError


def on(*names):
    return " ".join(f"--set=proposal.{name}=true" for name in names)


@pytest.fixture
def seen(remembered, guest):
    def run(options, *words):
        done = remembered(*options.split(), "--", guest("proposals"), *words)
        return dict(line.split("=") for line in done.stdout.split()), done.result

    return run


def test_by_default_a_program_sees_what_linux_gives_today(seen):
    facts, result = seen("", "log")
    assert facts == {
        **{"present": "-1", "refused": "1"},
        **{"before_a_call": "0", "signals": "1", "address": "null"},
    }
    assert (result.counters["async_tag_faults"], result.counters["async_reports"]) == (2, 1)
    assert not any("proposal" in warning or "refused" in warning for warning in result.warnings)


def test_precise_reporting_names_the_first_instruction_and_is_labelled_a_proposal(seen):
    facts, result = seen(on("async_pc"))
    assert facts == {"present": "1", "before_a_call": "0", "signals": "1", "address": "pc"}
    assert result.counters["async_reports_with_pc"] == 1
    assert any("proposal.async_pc: a proposal" in warning for warning in result.warnings)


@pytest.mark.parametrize("machine", ["pixel8-x3", "pixel8-a510"])
def test_an_interrupt_reports_each_mismatch_with_no_system_call(seen, machine):
    facts, result = seen(f"--machine={machine} {on('async_interrupt')}")
    assert facts == {"present": "2", "before_a_call": "2", "signals": "2", "address": "null"}
    late = seen(f"--machine={machine} {on('async_pc')}")[1]
    assert result.counters["async_report_ns"] < late.counters["async_report_ns"]


def test_the_log_is_a_ring_that_takes_the_place_of_signals_until_it_is_stopped(seen):
    facts, _ = seen(on("mismatch_log"), "log")
    assert facts == {
        **{"present": "4", "refused": "1", "logged": "4", "signals_while_logging": "0"},
        **{"entry0": "3", "entry1": "1", "entry2": "2"},
        **{"before_a_call": "0", "signals": "1", "address": "null"},
    }


def test_the_log_gives_the_tracer_every_access_for_a_fraction_of_the_cost(measure):
    trapping = measure("tracer scheme=tags ops=128")
    logging = measure(f"tracer scheme=async ops=128 {on('mismatch_log')}")
    assert logging.counters["async_reports_with_pc"] == trapping.counters["sync_tag_faults"] == 128
    assert logging.cycles < trapping.cycles / 5


@pytest.mark.engine("quick")
def test_a_sampled_run_logs_the_mismatches_between_its_windows_too(measure):
    result = measure(f"tracer scheme=async ops=64000 --sample {on('mismatch_log')}")
    assert result.sampling.timed_instructions < result.instructions
    assert result.counters["async_reports"] == 64000


@pytest.mark.slow_in_gem5
def test_synchronised_tags_spare_buflock_its_barrier(measure):
    line = f"{built('buflock')} --machine=pixel8-a715 size=4KiB segments=2 ops=8192"
    unsafe, fenced = (measure(f"{line} scheme={s}") for s in ("buflock", "thread-safe"))
    ordered = measure(f"{line} scheme=thread-safe {on('synchronised_tags')}")
    assert ordered.instructions == unsafe.instructions < fenced.instructions
    assert ordered.cycles < fenced.cycles


def test_no_load_passes_a_synchronised_tag_store(seen):
    lax = "--set=forwarding.across_tag_stores=true"
    passing = seen(lax, "retag")[1]
    facts, waiting = seen(f"{lax} {on('synchronised_tags')}", "retag")
    assert facts["present"] == "8"
    lost = [result.regions[0].counters["forwards_lost"] for result in (passing, waiting)]
    assert lost[0] == 0 < 200 < lost[1]


@pytest.mark.engine("quick")
@pytest.mark.parametrize("key", PROPOSALS)
def test_a_real_kernel_has_none_of_them(key):
    with pytest.raises(UsageError, match="Linux knows nothing of proposal"):
        settings.run_of({"kernel": "6.12", key: True})
