"""Raphael Dichler's raw results for the Pixel 8, read as measurement rows.

The layout is that of `results/` in github.com/raphaeldichler/mte-experiments at ff09df01: a folder
for each experiment, a file for each mode, and a row for each run with its `duration` in ns.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from mtesim.util.errors import UsageError
from mtesim.util.paths import HARDWARE
from mtesim.validation import measurements, sheet

MACHINE, GHZ, COMPILER = "pixel8-a715", 2.367, "clang"

_OPS = 10**8  # hops or increments by each thread, which the files do not record
_NODE_BYTES = 16
_LINE_BYTES = 64
_DRIFTED_BYTES = range(8 << 20, (32 << 20) + 1)
_DRIFT = "drift between batches: this sweep has MTE 13-20% faster at 8-16 MiB"
_OTHER_ATOMICS = "only the MTE binary was built for Armv8.5, so the atomics probably differ"


@dataclass(frozen=True)
class _Run:
    """What one row of Dichler's files measured."""

    workload: str
    params: str
    source: str
    ops: float
    doubt: str = ""  # why its time with MTE on is suspect


def _chase(nodes: int) -> _Run:
    size = nodes * _NODE_BYTES
    doubt = _DRIFT if size in _DRIFTED_BYTES else ""
    return _Run("pointer-chase", f"form=nodes size={size}", "dichler-chase", _OPS, doubt)


def _shared(access: str) -> Callable[[int, int], _Run]:
    return lambda nodes, threads: _Run(
        "shared-chase",
        f"access={access} size={nodes * _NODE_BYTES} threads={threads}",
        "dichler-shared",
        _OPS,
    )


def _cas(threads: int) -> _Run:
    """Here `duration` is the sum over the threads."""
    doubt = _OTHER_ATOMICS if threads > 1 else ""
    return _Run("cas", f"threads={threads}", "dichler-cas", _OPS * threads, doubt)


def _tagging(method: str) -> Callable[[int], _Run]:
    return lambda size: _Run(
        "tag-buffer",
        f"flush=no method={method} size={size} tag=zero",
        "dichler-tagging",
        size / _LINE_BYTES,
    )


# Each file's mode, the columns that identify a run, and what they mean.
_FILES: dict[str, tuple[str, Sequence[str], Callable[..., _Run]]] = {
    "non_contiguous/load.csv": ("off", ["len"], _chase),
    "non_contiguous/load_mte.csv": ("sync", ["len"], _chase),
    "parallel_non_contiguous/load.csv": ("off", ["len", "threads"], _shared("read")),
    "parallel_non_contiguous/load_mte.csv": ("sync", ["len", "threads"], _shared("read")),
    "parallel_non_contiguous/write.csv": ("off", ["len", "threads"], _shared("write")),
    "parallel_non_contiguous/write_mte.csv": ("sync", ["len", "threads"], _shared("write")),
    "cas/run.csv": ("off", ["cores"], _cas),
    "cas/run_mte.csv": ("sync", ["cores"], _cas),
    "contiguous_tagging/load.csv": ("off", ["size"], _tagging("ldr")),
    "contiguous_tagging/store.csv": ("off", ["size"], _tagging("str")),
    "contiguous_tagging/ldg.csv": ("sync", ["size"], _tagging("ldg")),
    "contiguous_tagging/tag_stg.csv": ("sync", ["size"], _tagging("stg")),
    "contiguous_tagging/tag_st2g.csv": ("sync", ["size"], _tagging("st2g")),
    "contiguous_tagging/tag_malloc.csv": ("sync", ["size"], _tagging("glibc")),
}
_LEFT_OUT = {
    "contiguous": "not from the published code",
    "malloc": "measures Android's Scudo allocator",
    "contiguous_tagging/irg.csv": "no source code",
    "contiguous_tagging/read.csv": "no source code",
}
FOLDERS = sorted({name.partition("/")[0] for name in (*_FILES, *_LEFT_OUT)})


def is_raw(path: Path) -> bool:
    """Whether this is a raw file of Dichler's, and not a measurement CSV in a like-named folder."""
    return _name(path).partition("/")[0] in FOLDERS and not sheet.has_column(path, "workload")


def left_out(paths: Iterable[Path]) -> str:
    """Which of Dichler's files `read` passes over, and why. Empty if there are none."""
    reasons = {}
    for name in sorted({_name(path) for path in paths} - _FILES.keys()):
        folder = name.partition("/")[0]
        what = folder if folder in _LEFT_OUT else name
        reasons[what] = _LEFT_OUT.get(what, "not a file that we know")
    return ", ".join(f"{what} ({why})" for what, why in reasons.items())


def read(paths: Iterable[Path]) -> pd.DataFrame:
    """A row for each run, as `measurements.read` gives them."""
    table = measurements.joined(_read_file(path) for path in paths if _name(path) in _FILES)
    # A point that a machine was fitted to must not pass as held out because it was read raw.
    key = ["machine", "source", "workload", "params", "mte"]
    bundled = measurements.read(sorted(HARDWARE.glob("*.csv"))).drop_duplicates(key)
    known = table[key].merge(bundled, how="left", on=key)
    for name in ("role", "reason"):
        table[name] = known[name].where(known["role"].notna(), table[name])
    return table


def _name(path: Path) -> str:
    folder = path.parent if path.parent.name in FOLDERS else path.parent.resolve()
    return f"{folder.name}/{path.name}"


def _read_file(path: Path) -> pd.DataFrame:
    mte, keys, describe = _FILES[_name(path)]
    raw = sheet.read(path, [*keys, "duration"])
    durations = _counts(raw, "duration")
    runs = list(map(describe, *(_counts(raw, key) for key in keys)))
    doubts = [run.doubt if mte != "off" else "" for run in runs]
    same = {"machine": MACHINE, "mte": mte, "metric": "ns_per_op", "ghz": GHZ, "compiler": COMPILER}
    columns = {name: [str(cell)] * len(runs) for name, cell in same.items()} | {
        "workload": [run.workload for run in runs],
        "params": [run.params for run in runs],
        "value": [repr(ns / run.ops) for ns, run in zip(durations, runs, strict=True)],
        "source": [run.source for run in runs],
        "role": ["suspect" if doubt else "holdout" for doubt in doubts],
        "reason": doubts,
    }
    return measurements.parse(sheet.Sheet(path, lines=raw.lines, columns=columns))


def _counts(raw: sheet.Sheet, column: str) -> list[int]:
    def count(text: str) -> int:
        if not (text.isdecimal() and len(text) < 19 and int(text)):
            raise UsageError(f"{column} {text!r} is not a positive whole number")
        return int(text)

    return list(raw.convert(column, count))
