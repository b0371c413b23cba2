"""Short runs of every workload."""

import itertools

import pytest

from mtesim.spec import workloads

_SMALL = {
    "size": "4KiB",
    "dataset": "mini",
    "length": "50",
    "threads": "2",
    "offset": "4KiB",
    "states": "20",
    "running": "2",
    "bug": "none",
}


def built(name):
    """The name, unless its test has to be skipped."""
    workload = workloads.load(name)
    if workload.debian and not workload.binary.exists():
        pytest.skip(f"the build could not fetch Debian's arm64 {workload.debian}")
    return name


def small(name):
    """Words that keep a workload's set-up short."""
    keys = [parameter.name for parameter in workloads.load(name).parameters]
    sizes = _SMALL | {"tag-traffic": {"size": "64KiB"}, "tracer": {"size": "64"}}.get(name, {})
    return [f"{key}={sizes[key]}" for key in keys if key in sizes]


def every_choice(name):
    """Those words, with each combination of its choices that needs no kernel."""
    choices = [
        [f"{parameter.name}={choice}" for choice in parameter.allowed.split("|")]
        for parameter in workloads.load(name).parameters
        if parameter.kind == "choice" and parameter.name not in _SMALL
    ]
    workload = workloads.load(name)
    every = ([*small(name), *chosen] for chosen in itertools.product(*choices))
    return [words for words in every if not workload.module_for(workload.parse(words))]
