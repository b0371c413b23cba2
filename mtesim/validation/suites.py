"""Which of the measured points each suite simulates."""

import pandas as pd

from mtesim.spec import workloads

NAMES = ("headline", "sample", "full")

_RATES = ("access-rate", "tag-rate", "store-loop")
_ONE_IN = 16
# gem5 takes minutes for a run that exceeds these limits.
_MOST_BYTES = 40 << 20
_MOST_ADDS = 16


def rows(hardware: pd.DataFrame, suite: str) -> pd.DataFrame:
    if suite == "full":
        return hardware
    chosen = hardware["suite"] == "headline"
    if suite == "sample":
        short = hardware["params"].map(_is_short)
        chosen |= short & hardware["workload"].isin(_RATES)
        names = hardware["machine"] + " " + hardware["workload"] + " " + hardware["params"]
        others = short & ~chosen & (hardware["role"] != "suspect")
        groups = [hardware["machine"][others], hardware["role"][others]]
        for _, its in names[others].groupby(groups, observed=True):
            chosen |= names.isin(its.unique()[::_ONE_IN])
    return hardware[chosen]


def _is_short(params: str) -> bool:
    values = dict(word.split("=") for word in params.split())
    footprint = (workloads.parse_size(values.get("size", "")) or 0) * int(values.get("length", 1))
    return footprint <= _MOST_BYTES and int(values.get("adds", 0)) <= _MOST_ADDS
