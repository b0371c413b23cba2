"""The server workloads, and what TCMA1 does to them."""

import pytest
from tiers import thorough

import mtesim

pytestmark = pytest.mark.slow_in_gem5
in_quick = pytest.mark.engine("quick")


def checked_in_kernel(result):
    return result.system.total(in_kernel=True)["checked"]


@pytest.mark.parametrize(
    "line", ["futex ops=200", pytest.param("memcached keys=500 ops=200", marks=thorough)]
)
def test_tcma1_removes_nearly_all_of_the_kernels_checks(measure, line):
    clear, spared = (
        measure(f"{line} --machine=ampereone --tcma1={bit}") for bit in ("clear", "set")
    )
    assert 0 < checked_in_kernel(spared) <= 0.03 * checked_in_kernel(clear)
    assert spared.counters["store_checks"] < clear.counters["store_checks"] / 2


def test_a_pixel_spends_no_time_on_the_kernels_checks(measure):
    clear, spared = (measure(f"futex ops=200 --tcma1={bit}") for bit in ("clear", "set"))
    assert checked_in_kernel(spared) < checked_in_kernel(clear)
    assert spared.cycles == clear.cycles


@pytest.mark.parametrize("mode", ["off", "async"])
def test_the_kernel_is_checked_only_for_a_task_in_sync_mode(measure, mode):
    assert checked_in_kernel(measure(f"futex ops=200 --mte={mode}")) == 0


def test_the_guests_clock_gives_the_rate_and_the_latencies(measure):
    result = measure("memcached keys=500 ops=200 --machine=ampereone --tcma1=set")
    metrics = result.system.metrics
    seconds = result.cycles / (result.machine["core"]["ghz"] * 1e9)
    assert metrics["requests_per_second"] == pytest.approx(200 / seconds, rel=0.01)
    assert metrics["latency_p50_us"] <= metrics["latency_p90_us"] <= metrics["latency_p99_us"]
    # By Little's law, with two clients.
    assert metrics["latency_p50_us"] == pytest.approx(2e6 * seconds / 200, rel=0.25)
    assert {"memcached", "memcached-clien"} <= {share.process for share in result.system.shares}


@pytest.mark.engine("gem5")
def test_the_engines_agree_on_memcached(simulate, measure):
    line = "memcached keys=500 ops=200 --machine=ampereone --tcma1=set"
    ours = [measure(f"{line} --mte=off"), measure(line)]
    quick = [simulate(*line.split(), f"--mte={m}", engine="quick").result for m in ("off", "sync")]
    assert [r.cycles for r in ours] == pytest.approx([r.cycles for r in quick], rel=0.15)
    assert ours[1].cycles / ours[0].cycles == pytest.approx(1, abs=0.05)
    assert checked_in_kernel(ours[1]) == pytest.approx(checked_in_kernel(quick[1]), rel=0.15)


@in_quick
def test_a_sampled_run_is_near_a_whole_one(measure):
    whole, sampled = (measure(f"futex threads=2 ops=4000 {option}") for option in ("", "--sample"))
    assert sampled.sampling.timed_instructions < 0.2 * sampled.instructions
    assert sampled.cycles == pytest.approx(whole.cycles, rel=0.04)
    assert checked_in_kernel(sampled) == pytest.approx(checked_in_kernel(whole), rel=0.01)


@in_quick
def test_a_sweep_varies_the_kernels_settings_and_reuses_its_runs(tmp_path, capfd):
    def sweep():
        vary = {"tcma1": ["clear", "set"]}
        return mtesim.sweep("futex", vary, machine="ampereone", ops=100, out=tmp_path, workers=1)

    points = sweep().query("role == 'point'").set_index("tcma1")
    assert points.checked_in_kernel["set"] < points.checked_in_kernel["clear"]
    assert points.requests_per_second["set"] > points.requests_per_second["clear"]
    capfd.readouterr()
    sweep()
    assert "simulating 0 points" in capfd.readouterr().err


@thorough
@in_quick
@pytest.mark.parametrize("mode", ["off", "sync"])
@pytest.mark.parametrize("server", ["redis", "nginx", "postgresql", "rocksdb"])
def test_a_servers_whole_heap_is_tagged_unless_mte_is_off(measure, server, mode):
    result = measure(f"{server} ops=100 --mte={mode}")
    tagged = result.system.metrics["heap_tagged_percent"]
    assert tagged > 98 if mode == "sync" else tagged == 0
    assert (result.system.total(in_kernel=False)["checked"] > 0) == (mode == "sync")


@thorough
@in_quick
def test_eight_cpus_share_the_work(measure):
    one, eight = (measure(f"futex threads={n} ops=2000 --machine=ampereone") for n in (1, 8))
    assert 4 < one.cycles / eight.cycles < 8.1
    assert eight.system.mean_skew_cycles < 1000


@thorough
@in_quick
def test_a_newer_kernel_passes_on_a_pipe_without_delay(simulate):
    done = simulate("--kernel=6.19", "--", "wc", "-c", input="x" * 200_000)
    assert done.stdout == "200000\n"
    assert done.result.cycles < 1e8


@thorough
@in_quick
def test_a_newer_kernel_sets_tcma1_itself(measure):
    own, cleared = (
        measure(f"futex ops=200 --kernel=6.19 --tcma1={b}") for b in ("kernel", "clear")
    )
    assert 0 < checked_in_kernel(own) <= 0.03 * checked_in_kernel(cleared)
