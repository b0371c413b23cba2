"""What limits loads and stores besides their pipes, in loops whose cost can be worked out."""

import pytest

ITERATIONS = 1000
SETTINGS = {
    "store_check.cycles": 7,
    "store_check.vector_cycles": 5,
    "store_check.restart_cycles": 3,
    "core.store_barrier_cycles": 9,
    "core.store_queue": 24,
    "core.store_latency_cycles": 1,
    "core.vector_load_cycles": 3,
    "core.vector_store_cycles": 2,
    "core.load_rate": 2,
    "load_check.rate": 0.8,
    "tag_ops.ldg_rate": 2,
}
CYCLES = {
    "pair": 7,
    "vector_store": 7 + 5,
    "mixed_stores": 7 + 3,
    "fenced_store": 9 + 2,
    "forward_vector": 1 + 2 + 4 + 3,
    "loads": 10 / 0.8,
    "ldg": 20 / 2,
}


def _cycles(simulate, guest, names, settings):
    options = [f"--set={key}={value}" for key, value in settings.items()]
    outcome = simulate("--mte=off", "--machine=pixel8-x3", *options, "--", guest("loops"), *names)
    return {n: r.cycles / ITERATIONS for n, r in zip(names, outcome.result.regions, strict=True)}


def test_each_loop_takes_as_long_as_its_keys_say(simulate, guest):
    assert _cycles(simulate, guest, CYCLES, SETTINGS) == pytest.approx(CYCLES, rel=0.05)


def test_stores_keep_to_their_rate_and_may_not_forward(simulate, guest):
    settings = {"mte.timing": "false", "core.store_rate": 0.5, "forwarding.enabled": "false"}
    cycles = _cycles(simulate, guest, ["stores", "forward"], settings)
    assert cycles["stores"] == pytest.approx(10 / 0.5, rel=0.05)
    assert cycles["forward"] > 1.5 * (1 + 4 + 1)


@pytest.mark.sampled(3)
@pytest.mark.parametrize(
    ("key", "workload"),
    [
        ("store_check.rate", "access-rate op=str"),
        ("core.store_rate", "access-rate op=str"),
        ("core.load_rate", "access-rate op=ldr"),
        ("load_check.rate", "access-rate op=ldr"),
        *(
            (f"tag_ops.{op.replace('-', '_')}_rate", f"tag-rate op={op}")
            for op in ("irg", "ldg", "stg", "st2g", "stzg", "stz2g", "stgp", "dc-gva")
        ),
    ],
)
def test_a_very_low_rate_is_kept_to(run_workload, key, workload):
    name, *words = workload.split()
    result, _ = run_workload(name, (*words, "ops=64"), overrides={key: "0.0001"})
    assert result.cycles_per_op == pytest.approx(10_000, rel=0.25)
