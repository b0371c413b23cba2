"""Timing a recording's windows on one machine, with the program in quicksim/replay/."""

import os
import subprocess
from collections import Counter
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
    cycles: int
    instructions: int
    proxies: list[int]
    counters: list[int]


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


def time(recording: Path, run: Run, log: int | None, watch: processes.Watch | None) -> Timing:
    """Debug flags and errors are printed to `log`, or else to our standard error."""
    options = {
        "recording": recording,
        "cpus": run.cpus,
        "profile": str(run.profile).lower(),
        "debug_flags": run.debug_flags,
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
    return _parse(printed.decode())


def _parse(printed: str) -> Timing:
    timing = Timing()
    for kind, *words in map(str.split, printed.splitlines()):
        if kind == "counters":
            timing.counter_names = words
        elif kind == "region":
            whole, threaded, untimed, kernel, path, *proxies = map(int, words)
            region = TimedRegion(whole == 1, threaded == 1, untimed, kernel, path, proxies)
            timing.regions.append(region)
        elif kind == "window":
            scale, length = map(float, words[:2])
            timed, path, cycles, instructions, *counts = map(int, words[2:])
            proxies, counters = counts[: len(region.proxies)], counts[len(region.proxies) :]
            window = Window(scale, length, timed, path, cycles, instructions, proxies, counters)
            region.windows.append(window)
        elif kind == "profile":
            timing.profile[int(words[0])] += round(float(words[1]))
        else:
            timing.host_seconds = float(words[0])
    return timing
