"""Letting the runs of a batch share checkpoints, and the recordings of sampled runs."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from mtesim.engines.interface import Engine
from mtesim.spec.runs import Run
from mtesim.util import digests


class Sharing:
    """`runs` has the batch's runs, with `store` as the checkpoint folder of those that use it."""

    def __init__(self, engine: Engine, runs: Mapping[str, Run], store: Path) -> None:
        stored = {name: replace(run, checkpoints=str(store)) for name, run in runs.items()}
        entries = {name: engine.checkpoint_of(run) or "" for name, run in stored.items()}
        users = Counter(entries.values())
        # A sampled run always uses the store, so that its windows do not depend on its batch.
        self._recordings = {n: e for n, e in entries.items() if e and runs[n].sample_error}
        self.runs = {
            name: stored[name]
            if name in self._recordings or (entry and users[entry] > 1)
            else runs[name]
            for name, entry in entries.items()
        }
        self._store = store
        self._waiting: Counter[str] = Counter()

    def plan(self, names: Iterable[str], workers: int) -> list[str]:
        """The order in which to make these runs.

        Shuffling makes the finished runs a fair sample for estimating the time left. But the runs
        of a recording stay close together, since recordings are large. They follow a first run
        of each of `workers` recordings, so that no worker waits while another records.
        """
        groups = defaultdict(list)
        for name in sorted(names, key=lambda name: digests.of_words([name])):
            groups[self._recordings.get(name, name)].append(name)
        self._waiting = Counter({entry: len(group) for entry, group in groups.items()})
        listed, order = list(groups.values()), []
        for start in range(0, len(listed), workers):
            together = listed[start : start + workers]
            order += [group[0] for group in together]
            order += [name for group in together for name in group[1:]]
        return order

    def release(self, name: str) -> None:
        """The run has ended. Delete its recording, unless another planned run needs it."""
        if entry := self._recordings.get(name):
            self._waiting[entry] -= 1
            if not self._waiting[entry]:
                shutil.rmtree(self._store / entry, ignore_errors=True)
