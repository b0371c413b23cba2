"""The bundled points that the model misses, with the causes that validation/misses.toml gives."""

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


def name_of(pair: Pair) -> tuple[str, str]:
    """How the file lists a miss: the direction of the error, and the point."""
    point = pair.reference
    return "too_high" if pair.error_pct > 0 else "too_low", f"{point.experiment} mte={point.mte}"


def listed() -> dict[tuple[str, str], str]:
    """The cause of each miss in the file, in the file's order."""
    return {
        (direction, point): entry["cause"]
        for entry in tomllib.loads(_CAUSES.read_text(encoding="utf-8"))["miss"]
        for direction in ("too_high", "too_low")
        for point in entry.get(direction, ())
    }


def by_cause(pairs: Sequence[Pair]) -> dict[str, list[Pair]]:
    """The misses among the bundled measurements. A user's own measurements get no cause."""
    causes = listed()
    found: dict[str, list[Pair]] = {cause: [] for cause in (*causes.values(), UNEXPLAINED)}
    for pair in sorted(filter(is_missed, pairs), key=digest.natural_order):
        if Path(pair.reference.where.rpartition(":")[0]).resolve().parent == HARDWARE:
            found[causes.get(name_of(pair), UNEXPLAINED)].append(pair)
    return {cause: missed for cause, missed in found.items() if missed}
