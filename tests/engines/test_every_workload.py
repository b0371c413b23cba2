"""Each workload in each engine. It checks its own result, and that its tags were checked."""

import os
import zlib

import pytest
from workload_cases import small

from mtesim import engines, workloads
from mtesim.runs import Run


@pytest.mark.parametrize("name", workloads.names())
def test_it_runs(engine, name, tmp_path):
    compilers = workloads.COMPILERS
    if engine == "gem5" and not os.environ.get("MTESIM_THOROUGH"):  # Which takes twice as long.
        compilers = [compilers[zlib.crc32(name.encode()) % len(compilers)]]
    for compiler in compilers:
        run = Run(name, (*small(name), "ops=600"), compiler=compiler)
        result = engines.ready(engine).simulate(run, tmp_path)
        assert result.exit == 0, (tmp_path / "log.txt").read_text()
        assert result.command[0] == str(workloads.load(name).binary_by(compiler))
        assert result.pages_tagged > 0
        assert result.instructions >= 600
