"""What identifies an experiment, however its parameters were spelt."""

import functools
import itertools
import re
import unicodedata
from fractions import Fraction
from typing import NamedTuple

from mtesim.spec import workloads
from mtesim.util.errors import UsageError

_PLAIN = re.compile(r"\w+=[\w.-]+( \w+=[\w.-]+)*", re.ASCII)
_LOOSE_SPACE = re.compile(r" (?==)|(?<==) |(?<=[0-9]) (?=([kmgt]i?b?|b|bytes)([ ,;]|$)(?!=))")
_SEPARATOR = re.compile(r"[,;](?= |$|[\w-]+=)")
_QUANTITY = re.compile(r"([0-9]{1,20}(?:[.,][0-9]{1,20})?)(|b|bytes|[kmgt]i?b?)")
_THOUSANDS_OR_DECIMAL = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")
_PREFIXES = {"k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40}


class Experiment(NamedTuple):
    """What was run, whatever the mode."""

    machine: str
    workload: str
    params: str

    def __str__(self) -> str:
        return " ".join(filter(None, self))


def has_baseline(workload: str) -> bool:
    """False only for a bundled workload that cannot run without MTE."""
    return workload not in _bundled() or workloads.load(workload).has_baseline


@functools.lru_cache(maxsize=1 << 17)  # a simulated file and its hardware share most of theirs
def canonical_params(workload: str, text: str) -> str:
    """One spelling for each experiment: sorted keys, tidy numbers, and our workloads' defaults."""
    words = (text if _PLAIN.fullmatch(text) else _tighten(text)).lower().split()
    try:
        params = dict(map(_canonical_word, words))
    except UsageError as error:
        raise UsageError(f"params {text!r}: {error}") from None
    if len(params) < len(words):
        keys = sorted(word.partition("=")[0] for word in words)
        twice = next(key for key, after in itertools.pairwise(keys) if key == after)
        raise UsageError(f"params {text!r}: {twice} appears twice")
    if workload in _bundled() and params.keys() <= _defaults(workload).keys():
        params = _defaults(workload) | params
    return " ".join([params[key] for key in sorted(params)])


def _tighten(text: str) -> str:
    """`N = 2, size = 16 MiB` as `n=2 size=16mib`."""
    spaced = " ".join(unicodedata.normalize("NFKC", text).lower().split())
    return _SEPARATOR.sub(" ", _LOOSE_SPACE.sub("", spaced))


@functools.lru_cache(maxsize=4096)
def _canonical_word(word: str) -> tuple[str, str]:
    """The key of `key=value`, and the whole word as we spell it."""
    key, _, value = word.partition("=")
    if not key or not value or "=" in value:
        raise UsageError("expected key=value pairs with spaces between")
    is_size = key.endswith(("size", "bytes"))
    number = _whole_number(value, is_size)
    if number is None:
        return key, word
    return key, f"{key}={workloads.format_size(number) if is_size else number}"


def _whole_number(text: str, is_size: bool) -> int | None:
    """The value of `12`, `1.5mib` or `64b`. None for other text, which is compared as it is."""
    match = _QUANTITY.fullmatch(text)
    if not match:
        return None
    digits, unit = match.groups()
    scale = _PREFIXES.get(unit[:1], 1)
    if not is_size and "i" not in unit:
        return int(text) if text.isdigit() else None
    if scale > 1 and "i" not in unit:
        raise UsageError(
            f"{text.upper()} could be decimal or binary; "
            f"write {digits}{unit[0].upper()}iB or a number of bytes"
        )
    if digits.isdigit():
        return int(digits) * scale
    if _THOUSANDS_OR_DECIMAL.fullmatch(digits if unit else digits.replace(".", ",")):
        raise UsageError(f"{digits} could have a decimal mark or a thousands separator")
    size = Fraction(digits.replace(",", ".")) * scale
    if size.denominator != 1:
        raise UsageError(f"{text} is not a whole number of bytes")
    return int(size)


@functools.cache
def _bundled() -> frozenset[str]:
    return frozenset(workloads.names())


@functools.cache
def _defaults(workload: str) -> dict[str, str]:
    parameters = workloads.load(workload).parameters
    return dict(_canonical_word(f"{p.name}={p.default}".lower()) for p in parameters)
