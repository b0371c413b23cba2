"""Includes run one way among the workloads' folders, and among their modules."""

import graphlib
import re
from collections import defaultdict

import pytest

from mtesim.util.paths import WORKLOADS

INCLUDE = re.compile(r'^\s*#\s*include "([^"]+)"', re.MULTILINE)
UNITS = {
    "folders": lambda path: path.parent,
    "modules": lambda path: path.with_suffix(""),  # A source file and its header are one module.
}


def graph_of(root, unit_of):
    graph = defaultdict(set)
    for source in root.rglob("*.[ch]"):
        for name in INCLUDE.findall(source.read_text()):
            header = next(filter(lambda path: path.exists(), (source.parent / name, root / name)))
            if unit_of(header) != unit_of(source):
                graph[unit_of(source)].add(unit_of(header))
    return graph


def cycle_in(graph):
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


@pytest.mark.parametrize("unit", UNITS)
def test_the_workloads_have_no_include_cycle(unit):
    graph = graph_of(WORKLOADS, UNITS[unit])
    assert graph
    assert cycle_in(graph) is None


@pytest.mark.parametrize("unit", UNITS)
def test_a_cycle_through_a_source_file_is_found(tmp_path, unit):
    files = {"a/x.h": "", "a/x.c": '#include "b/y.h"', "b/y.h": '#include "a/x.h"'}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert cycle_in(graph_of(tmp_path, UNITS[unit]))
