"""The bundled points that the model misses, with the causes that validation/misses.toml gives."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path

from mtesim.util.paths import HARDWARE
from mtesim.validation import digest, wording
from mtesim.validation.scoring import Pair

TOLERANCE_PCT = 25
UNEXPLAINED = "No cause is known."
_CAUSES = HARDWARE.with_name("misses.toml")


def is_missed(pair: Pair) -> bool:
    return pair.is_scored and (abs(pair.error_pct) > TOLERANCE_PCT or bool(wording.cliff(pair)))


def by_cause(pairs: Sequence[Pair]) -> dict[str, list[Pair]]:
    """In the file's order. A user's own measurements are not ours to explain."""
    rules = tomllib.loads(_CAUSES.read_text(encoding="utf-8"))["miss"]
    found: dict[str, list[Pair]] = {rule["cause"]: [] for rule in rules}
    found[UNEXPLAINED] = []
    for pair in sorted(filter(is_missed, pairs), key=digest.natural_order):
        point = pair.reference
        if Path(point.where.rpartition(":")[0]).resolve().parent == HARDWARE:
            name = f"{point.experiment} mte={point.mte}"
            causes = (rule["cause"] for rule in rules if re.search(rule["points"], name))
            found[next(causes, UNEXPLAINED)].append(pair)
    return {cause: its for cause, its in found.items() if its}
