"""Each workload in each engine. It checks its own result, and that its tags were checked."""

import pytest
from workload_cases import built, small

from mtesim.spec import workloads


@pytest.mark.sampled(7)
@pytest.mark.parametrize("name", workloads.names())
@pytest.mark.parametrize("compiler", workloads.COMPILERS)
def test_it_runs(run_workload, name, compiler):
    result, log = run_workload(built(name), (*small(name), "ops=600"), compiler=compiler)
    assert result.exit == 0, log
    assert workloads.load(name).binary_by(compiler).match(result.command[0])
    assert result.pages_tagged > 0
    assert result.instructions >= 600
