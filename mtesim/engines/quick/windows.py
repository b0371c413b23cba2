"""Timing a recording's windows on one machine, with the program in quicksim/replay/."""

import os
import subprocess
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile

from mtesim.setup import quick_install
from mtesim.spec.runs import Run
from mtesim.util import processes
from mtesim.util.errors import SimulatorError


@dataclass(frozen=True)
class Window:
    """The measured part of one window."""

    scale: float
    """How many times over the part would fill the stretch of the region that it stands for."""
    length: float
    """Of that stretch, on the execution's rough clock."""
    timed_instructions: int
    """The whole window's, with its warm-up."""
    path_instructions: int
    """Of the thread on the critical path."""
    cycles: float
    instructions: int
    proxies: list[int]
    counters: list[float]
    """In a rate run, these and the cycles are the mean of the copies that had the window."""


@dataclass(frozen=True)
class TimedRegion:
    is_whole: bool
    """The windows hold the whole region."""
    is_threaded: bool
    untimed_cycles: int
    """In sleep and in the kernel. These are counted, and no window includes them."""
    kernel_cycles: int
    """Summed over threads."""
    path_instructions: int
    proxies: list[int]
    """The region's exact counts of the events in quicksim/sampling/proxies.hh."""
    windows: list[Window] = field(default_factory=list)


@dataclass
class Timing:
    counter_names: list[str] = field(default_factory=list)
    regions: list[TimedRegion] = field(default_factory=list)
    profile: Counter[int] = field(default_factory=Counter)
    host_seconds: float = 0.0
    lags: list[float] = field(default_factory=list)
    """For each region of a rate run, how many cycles after the mean its slowest copy ended."""


def time(recording: Path, run: Run, log: int | None, watch: processes.Watch | None) -> Timing:
    """Debug flags and errors are printed to `log`, or else to our standard error."""
    return _timings(run, {"recording": recording}, log, watch)[0]


def time_together(
    recordings: Sequence[Path], run: Run, log: int | None, watch: processes.Watch | None
) -> list[Timing]:
    """As `time`, for a rate run that has a recording of each program."""
    options = {
        "recording": recordings[0],
        "cpus": run.cores,
        "processes": run.cores,
        "programs": len(recordings),
        "sampled": str(bool(run.sample_error)).lower(),
    }
    for number, (folder, (_, copies)) in enumerate(zip(recordings, run.programs(), strict=True)):
        options |= {f"recording{number}": folder, f"copies{number}": copies}
    return _timings(run, options, log, watch)


def _timings(
    run: Run, own: Mapping[str, object], log: int | None, watch: processes.Watch | None
) -> list[Timing]:
    options = {
        "cpus": run.cpus,
        "profile": str(run.profile).lower(),
        "debug_flags": run.debug_flags,
        **own,
    }
    settings = [*run.machine().assignments(), *(f"run.{k}={v}" for k, v in options.items())]
    with TemporaryFile() as given:
        given.write(b"".join(os.fsencode(setting) + b"\0" for setting in settings))
        given.seek(0)
        command = [str(quick_install.REPLAY)]
        with processes.start(command, stdin=given, stdout=subprocess.PIPE, stderr=log) as process:
            if watch:
                watch(process)
            printed = process.communicate()[0]
    if process.returncode != 0:
        raise SimulatorError(f"the timing of windows stopped with status {process.returncode}")
    return _parse(printed.decode(), 1 + len(run.mix))


def _parse(printed: str, programs: int) -> list[Timing]:
    names: list[str] = []
    timings = [Timing(names) for _ in range(programs)]
    timing = timings[0]
    for kind, *words in map(str.split, printed.splitlines()):
        if kind == "counters":
            names += words
        elif kind == "program":
            timing = timings[int(words[0])]
        elif kind == "lag":
            timing.lags.append(float(words[0]))
        elif kind == "region":
            whole, threaded, untimed, kernel, path, *proxies = map(int, words)
            region = TimedRegion(whole == 1, threaded == 1, untimed, kernel, path, proxies)
            timing.regions.append(region)
        elif kind == "window":
            region.windows.append(_window(words, len(region.proxies)))
        elif kind == "profile":
            timing.profile[int(words[0])] += round(float(words[1]))
        else:
            timings[0].host_seconds = float(words[0])
    return timings


def _window(words: Sequence[str], proxies: int) -> Window:
    scale, length, timed, path, cycles, instructions, *counts = map(float, words)
    events, counters = list(map(int, counts[:proxies])), counts[proxies:]
    return Window(scale, length, int(timed), int(path), cycles, int(instructions), events, counters)
