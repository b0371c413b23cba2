"""Sampled runs of real programs, between gem5's O3 core and the limit that plain QEMU sets."""

import math
import os
import shutil
import statistics
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

from mtesim.engines.interface import Engine
from mtesim.engines.quick import launch
from mtesim.engines.results import Result
from mtesim.setup import debian, quick_install
from mtesim.spec import sysroots
from mtesim.sweeps.points import Task
from speed_parts.bench import Bench, cpu_seconds, real_programs, simulate, unsampled

_GEM5_SKIPS, _GEM5_TIMES = 50_000_000, 2_000_000


def _whole_in(scratch: Path, task: Task) -> Task:
    """The program run to its end, in a copy of its sysroot that it is free to change."""
    debian.fetch_for(task.run)
    root = shutil.copytree(str(task.run.root()), scratch / "root", symlinks=True)
    # Plain QEMU has no mounts, so the guest's home folder needs a name on the host.
    users = root / "etc" / "passwd"
    users.write_text(users.read_text().replace(sysroots.GUEST_HOME, str(scratch)))
    run = replace(task.run, debian=(), sysroot=str(root), skip_insts=0, max_insts=None)
    return replace(task, run=run)


def _plain_seconds(task: Task) -> float:
    """The same program with MTE off, in the same QEMU with no plugin."""
    run, root = task.run, str(task.run.root())
    command = [str(quick_install.QEMU.ensure()), *launch.QEMU_OPTIONS, "-L", root]
    command += [f"{root}{run.words[0]}", *run.words[1:]]
    with (task.stdin or Path(os.devnull)).open("rb") as stdin:
        return cpu_seconds(
            lambda: subprocess.run(
                command, stdin=stdin, stdout=subprocess.DEVNULL, env=run.env, check=True
            )
        )


def _sampled(quick: Engine, task: Task) -> tuple[Result, float]:
    made = []
    seconds = cpu_seconds(lambda: made.append(simulate(quick, task.run, task.stdin)))
    return made[0], seconds


def _o3_rate(gem5: Engine, task: Task) -> float:
    """Instructions a CPU second, on a slice. The time to reach the slice is taken off."""
    run = replace(unsampled(task).run, skip_insts=_GEM5_SKIPS)
    long, short = (simulate(gem5, replace(run, max_insts=n), task.stdin) for n in (_GEM5_TIMES, 1))
    return (long.instructions - short.instructions) / (long.host_seconds - short.host_seconds)


def _row(bench: Bench, name: str, task: Task, o3: float) -> tuple[float, float]:
    """Print a program's row. Returns the ratios to QEMU's time and to gem5's rate."""
    with tempfile.TemporaryDirectory() as scratch:
        whole = _whole_in(Path(scratch), task)
        before = _plain_seconds(whole)
        result, seconds = _sampled(bench.quick, whole)
        plain = (before + _plain_seconds(whole)) / 2
    rate = result.instructions / seconds
    assert result.sampling
    print(
        f"  {name:<10}{result.instructions / 1e6:>9,.0f}{result.sampling.error_percent:>7.1f}%"
        f"{seconds:>9.1f}{plain:>7.1f}{seconds / plain:>6.1f}x"
        f"{rate / 1000:>20,.0f}{o3 / 1000:>9,.0f}{rate / o3:>7,.0f}x",
        flush=True,
    )
    return seconds / plain, rate / o3


def report(bench: Bench) -> None:
    print(
        f"{'Sampled':<12}{'Millions':>9}{'Error':>8}{'Seconds':>9}{'QEMU':>7}{'Ratio':>7}"
        f"{'Thousands a second':>20}{'gem5 O3':>9}{'Ratio':>8}"
    )
    programs, o3, ratios = real_programs(), {}, []
    for name, task in programs.items():
        o3[name] = _o3_rate(bench.gem5, task) if bench.gem5 else math.nan
        ratios.append(_row(bench, name, task, o3[name]))
    behind, ahead = zip(*ratios, strict=True)
    means = [math.exp(statistics.fmean(map(math.log, each))) for each in (behind, ahead)]
    print(f"  {'geometric mean':<43}{means[0]:>6.1f}x{means[1]:>36,.0f}x")

    # The windows' cost grows little with a run's length.
    bzip2 = programs["bzip2"]
    command, option, *files = bzip2.run.words
    longer = replace(bzip2.run, words=(command, option, *10 * files))
    _row(bench, "bzip2 x10", replace(bzip2, run=longer), o3["bzip2"])
