"""Each workload in each engine. It checks its own result, and that its tags were checked."""

import pytest
from workload_cases import small

from mtesim import engines, workloads
from mtesim.runs import Run


@pytest.mark.sampled(7)
@pytest.mark.parametrize("name", workloads.names())
@pytest.mark.parametrize("compiler", workloads.COMPILERS)
def test_it_runs(engine, name, compiler, tmp_path):
    run = Run(name, (*small(name), "ops=600"), compiler=compiler)
    result = engines.ready(engine).simulate(run, tmp_path)
    assert result.exit == 0, (tmp_path / "log.txt").read_text()
    assert result.command[0] == str(workloads.load(name).binary_by(compiler))
    assert result.pages_tagged > 0
    assert result.instructions >= 600
