"""Updating the Jacobian from the steps that a search takes anyway."""

import numpy as np

from mtesim.calibration.model import Vector


class Secants:
    """Broyden's update, in Schubert's form: a slope that is 0 stays so."""

    def __init__(self, slopes: Vector) -> None:
        self._slopes, self._moves = slopes, slopes != 0
        self._last: tuple[Vector, Vector] | None = None

    def at(self, place: Vector, errors: Vector) -> Vector:
        """The Jacobian, after the smallest change that would have predicted `errors`."""
        if self._last:
            step = place - self._last[0]
            residual = errors - self._last[1] - self._slopes @ step
            steps = self._moves * step
            lengths = (steps**2).sum(axis=1)
            scale = np.divide(residual, lengths, out=np.zeros_like(residual), where=lengths > 0)
            self._slopes = self._slopes + scale[:, None] * steps
        self._last = place, errors
        return self._slopes
