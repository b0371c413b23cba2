"""Making a batch's runs on a Dask cluster whose machines share this one's files.

A task only starts this module as a program, so a worker needs nothing but Dask.
"""

import pickle
import subprocess
import sys
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mtesim.batch.jobs import Job, Outcome
from mtesim.util import processes
from mtesim.util.errors import UsageError, report_errors, say

_CONNECT_SECONDS = 15
_PACKAGES = Path(__file__).resolve().parents[2]
_COMMAND = ["env", f"PYTHONPATH={_PACKAGES}", sys.executable, "-P", "-m", "mtesim.batch.cluster"]


@dataclass(frozen=True)
class ClusterWorkers:
    client: Any

    @property
    def count(self) -> int:
        return max(1, int(sum(self.client.nthreads().values())))

    def finish(self, jobs: Mapping[str, Job]) -> Generator[tuple[str, Outcome], None, None]:
        import distributed

        if jobs and not self.client.nthreads():
            say("mtesim: waiting for the cluster's first worker")
        options = {"cwd": str(Path.cwd()), "capture_output": True, "pure": False}
        futures = {
            self.client.submit(subprocess.run, _COMMAND, input=pickle.dumps(job), **options): name
            for name, job in jobs.items()
        }
        for future in distributed.as_completed(futures, loop=self.client.loop):
            yield futures[future], _outcome(future)


@contextmanager
def connect(address: str) -> Iterator[ClusterWorkers]:
    import distributed

    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        yield ClusterWorkers(client)


def _outcome(future: Any) -> Outcome:
    """A failure here is final: Dask has already retried a job whose worker died."""
    if future.status == "cancelled":
        return "the cluster cancelled it, or its scheduler was lost"
    if error := future.exception():
        return f"the cluster could not run it: {error}"
    done = future.result()
    if done.returncode != 0:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        return f"it stopped on the cluster with status {done.returncode}: {said}"
    outcome: Outcome = pickle.loads(done.stdout)
    return outcome


def _work() -> int:
    processes.end_with_parent()
    job: Job = pickle.load(sys.stdin.buffer)
    pickle.dump(job.attempt(), sys.stdout.buffer)
    return 0


if __name__ == "__main__":
    sys.exit(report_errors(_work))
