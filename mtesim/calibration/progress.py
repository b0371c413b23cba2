"""How far a calibration has got, on standard error."""

from collections.abc import Iterator
from contextlib import contextmanager

from mtesim.util.errors import say


class Progress:
    """Counts steps against an upper bound. The bound falls when a stage ends early."""

    def __init__(self, most: int) -> None:
        self._most, self._begun = most, 0
        self._score = ""

    def step(self, stage: str) -> None:
        """Announce a step that is about to begin."""
        self._begun += 1
        say(f"mtesim: [step {self._begun} of at most {self._most}] {stage}{self._score}")

    def score(self, loss: float, mean_error: float) -> None:
        """Note how well the best values so far fit the sample."""
        self._score = f"; loss so far {loss:.3f}, mean error {mean_error:.1%}"

    @contextmanager
    def allowing(self, steps: int) -> Iterator[None]:
        """Enclose a stage that may take fewer than its share of steps."""
        end = self._begun + steps
        yield
        self._most -= end - self._begun
