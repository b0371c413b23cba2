"""A sweep on a Dask cluster of real processes, on the loopback interface."""

import json
import signal
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

from mtesim import cli
from mtesim.batch import cluster
from mtesim.util.errors import UsageError

LOCAL = ["--host=127.0.0.1", "--no-dashboard"]
WORDS = ["sweep", "--engine=quick", "store-loop", "ops=500000", "--vary=adds=0,1,2,3,4,5"]


@pytest.fixture
def dask(tmp_path):
    """A scheduler's address, and its two workers."""
    with ExitStack() as stack:

        def start(program, *words):
            command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *LOCAL, *words]
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path))
            stack.callback(process.kill)
            return process

        card = tmp_path / "scheduler.json"
        options = [f"--scheduler-file={card}", "--dashboard-address=127.0.0.1:0"]
        scheduler = start("scheduler", "--port=0", *options)
        workers = [start("worker", "--no-nanny", "--nthreads=1", *options) for _ in range(2)]
        while not (card.exists() and card.read_text().endswith("}")):
            assert scheduler.poll() is None
            time.sleep(0.1)
        address = json.loads(card.read_text())["address"]
        with cluster.connect(address) as connected:
            connected.client.wait_for_workers(2, timeout=120)
        yield address, workers


def test_it_survives_the_death_of_a_worker(dask, tmp_path):
    address, workers = dask
    command = [sys.executable, "-m", "mtesim", *WORDS, f"--scheduler={address}", "--out=there"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as sweep:
        assert "2 at a time" in next(line for line in sweep.stderr if "simulating" in line)
        next(line for line in sweep.stderr if line.startswith("[2/"))
        workers[0].send_signal(signal.SIGKILL)
        said = sweep.stderr.read()
    assert sweep.returncode == 0, said
    assert cli.main([*WORDS, f"--out={tmp_path / 'here'}"]) == 0
    here, there = (tmp_path / name / "results.csv" for name in ("here", "there"))
    assert there.read_text() == here.read_text()


def test_an_address_that_is_none_is_refused():
    with pytest.raises(UsageError, match="cannot reach"), cluster.connect("nonsense://scheduler"):
        pass
