"""Keeping slopes up to date from the steps that a search takes anyway."""

import numpy as np

from mtesim.calibration.model import Vector


class Secants:
    """Broyden's update, in Schubert's form: a slope that is 0 stays so."""

    def __init__(self, slopes: Vector) -> None:
        self._slopes, self._moves = slopes, slopes != 0
        self._last: tuple[Vector, Vector] | None = None

    def at(self, place: Vector, errors: Vector) -> Vector:
        """The least change to the slopes with which they would have foreseen these errors."""
        if self._last:
            step = place - self._last[0]
            surprise = errors - self._last[1] - self._slopes @ step
            steps = self._moves * step
            lengths = (steps**2).sum(axis=1)
            scale = np.divide(surprise, lengths, out=np.zeros_like(surprise), where=lengths > 0)
            self._slopes = self._slopes + scale[:, None] * steps
        self._last = place, errors
        return self._slopes
